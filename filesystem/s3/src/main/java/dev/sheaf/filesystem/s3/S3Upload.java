package dev.sheaf.filesystem.s3;

import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.UrlLocation;
import dev.sheaf.filesystem.remote.ObjectUpload;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.Part;

/**
 * The upload of one object. It carries a unique write id in its metadata, by which a retry recognizes that a request
 * succeeded although its response was lost.
 */
final class S3Upload implements ObjectUpload {
    private static final String WRITE_ID_KEY = "sheaf-write-id";
    /** The last valid part number. See {@link #discardParts}. */
    private static final int MARKER_PART_NUMBER = 10_000;

    private static final int MAX_CREATION_COUNT = 3;
    private static final String CONTENT_TYPE = "application/octet-stream";

    private final S3Clients clients;
    private final UrlLocation location;
    private final String bucket;
    private final String key;
    private final @Nullable String ifNoneMatch;
    private final String writeId = UUID.randomUUID().toString();
    private final Map<Integer, CompletedPart> parts = new ConcurrentSkipListMap<>();
    private final ReentrantLock creationLock = new ReentrantLock();
    private volatile @Nullable String uploadId;

    /** Whether the upload has a part that no other writer's cleanup can have missed. */
    private boolean isEstablished;

    /** Whether a request to create the upload failed, and may have created one whose id is unknown. */
    private volatile boolean mayHaveOrphan;

    private volatile boolean published;

    S3Upload(S3Clients clients, UrlLocation location, boolean replaces) {
        this.clients = clients;
        this.location = location;
        bucket = location.authority();
        key = location.getKey();
        ifNoneMatch = replaces ? null : "*";
    }

    @Override
    public void putObject(Supplier<InputStream> content, long length) throws IOException {
        publish(() -> clients.call(
                location,
                client -> client.putObject(
                        request -> request.bucket(bucket)
                                .key(key)
                                .ifNoneMatch(ifNoneMatch)
                                .metadata(Map.of(WRITE_ID_KEY, writeId)),
                        RequestBody.fromContentProvider(content::get, length, CONTENT_TYPE))));
    }

    /** The JDK's client also repeats a request after a lost response, so even the first attempt may find its own object. */
    private void publish(FileExceptions.IoOperation<?> request) throws IOException {
        try {
            var _ = request.run();
        } catch (FileOperationException.AlreadyExists | FileOperationException.NotFound e) {
            if (!isOwnObject()) {
                throw e instanceof FileOperationException.NotFound
                        ? new FileOperationException.RequestFailed(
                                location.toString(), "the upload no longer exists", null)
                        : e;
            }
        }
        published = true;
    }

    private boolean isOwnObject() throws IOException {
        try {
            return writeId.equals(clients.call(
                            location,
                            client -> client.headObject(
                                    request -> request.bucket(bucket).key(key)))
                    .metadata()
                    .get(WRITE_ID_KEY));
        } catch (FileOperationException.NotFound absent) {
            return false;
        }
    }

    @Override
    public boolean supportsParts() {
        return true;
    }

    private void acquireCreationLock() throws InterruptedIOException {
        try {
            creationLock.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private String getOrCreateUploadId() throws IOException {
        acquireCreationLock();
        try {
            if (uploadId instanceof String id) {
                return id;
            }
            boolean hadOrphan = mayHaveOrphan;
            mayHaveOrphan = true;
            String id = clients.call(
                            location,
                            client -> client.createMultipartUpload(request -> request.bucket(bucket)
                                    .key(key)
                                    .contentType(CONTENT_TYPE)
                                    .metadata(Map.of(WRITE_ID_KEY, writeId))))
                    .uploadId();
            uploadId = id;
            mayHaveOrphan = hadOrphan;
            return id;
        } finally {
            creationLock.unlock();
        }
    }

    @Override
    public void putPart(int partNumber, Supplier<InputStream> content, long length) throws IOException {
        for (int creationCount = 0; creationCount < MAX_CREATION_COUNT; creationCount++) {
            String id = getOrCreateUploadId();
            String etag = tryUploadPart(id, partNumber, content, length);
            if (confirmUpload(id, etag != null)) {
                if (etag == null) {
                    throw new FileOperationException.RequestFailed(
                            location.toString(), "the upload no longer exists", null);
                }
                parts.put(
                        partNumber,
                        CompletedPart.builder()
                                .partNumber(partNumber)
                                .eTag(etag)
                                .build());
                return;
            }
        }
        throw new IOException("the upload was aborted " + MAX_CREATION_COUNT + " times before its first part");
    }

    /** Returns the part's ETag, or null if the upload does not exist. */
    private @Nullable String tryUploadPart(String id, int partNumber, Supplier<InputStream> content, long length)
            throws IOException {
        try {
            return clients.call(
                            location,
                            client -> client.uploadPart(
                                    request -> request.bucket(bucket)
                                            .key(key)
                                            .uploadId(id)
                                            .partNumber(partNumber),
                                    RequestBody.fromContentProvider(content::get, length, CONTENT_TYPE)))
                    .eTag();
        } catch (FileOperationException.NotFound aborted) {
            return null;
        }
    }

    /** Returns false, and abandons the upload {@code id}, if another writer's cleanup has aborted it or may still do so. */
    private boolean confirmUpload(String id, boolean hasPart) throws IOException {
        acquireCreationLock();
        try {
            if (id.equals(uploadId) && !isEstablished) {
                isEstablished = hasPart
                        && listPartNumbers(id) instanceof List<Integer> numbers
                        && !numbers.contains(MARKER_PART_NUMBER);
                if (!isEstablished) {
                    abortUpload(id);
                    uploadId = null;
                }
            }
            return id.equals(uploadId);
        } finally {
            creationLock.unlock();
        }
    }

    /** Returns null if the upload does not exist. */
    private @Nullable List<Integer> listPartNumbers(String id) throws IOException {
        try {
            return clients
                    .call(
                            location,
                            client -> client.listParts(
                                    request -> request.bucket(bucket).key(key).uploadId(id)))
                    .parts()
                    .stream()
                    .map(Part::partNumber)
                    .toList();
        } catch (FileOperationException.NotFound ended) {
            return null;
        } catch (FileOperationException.PermissionDenied denied) {
            // Cleanups with these permissions never see their marker, and so abort nothing.
            return List.of();
        }
    }

    @Override
    public void completeParts() throws IOException {
        publish(() -> {
            // The status 200 precedes the outcome, which is in the body.
            String etag = clients.call(
                            location,
                            client -> client.completeMultipartUpload(request -> request.bucket(bucket)
                                    .key(key)
                                    .uploadId(uploadId)
                                    .ifNoneMatch(ifNoneMatch)
                                    .multipartUpload(upload -> upload.parts(parts.values()))))
                    .eTag();
            if (etag == null) {
                throw new EOFException("the response to the completion of the upload has no ETag");
            }
            return etag;
        });
    }

    /**
     * An orphan has this key and no part, but so has the new upload of a concurrent writer. It is therefore marked with an
     * empty part, and aborted only if it still has no other. A writer looks for the marker after its first part, and starts
     * a new upload if it finds it. At least one of the two sees the other's part.
     */
    @Override
    public void discardParts() throws IOException {
        if (!published && uploadId instanceof String id) {
            abortUpload(id);
        }
        if (mayHaveOrphan) {
            for (MultipartUpload upload : clients.call(
                            location,
                            client -> client.listMultipartUploads(
                                    request -> request.bucket(bucket).prefix(key)))
                    .uploads()) {
                String id = upload.uploadId();
                if (upload.key().equals(key)
                        && listPartNumbers(id) instanceof List<Integer> numbers
                        && numbers.stream().allMatch(number -> number == MARKER_PART_NUMBER)
                        && tryUploadPart(id, MARKER_PART_NUMBER, InputStream::nullInputStream, 0) != null
                        && List.of(MARKER_PART_NUMBER).equals(listPartNumbers(id))) {
                    abortUpload(id);
                }
            }
        }
    }

    private void abortUpload(String id) throws IOException {
        try {
            var _ = clients.call(
                    location,
                    client -> client.abortMultipartUpload(
                            request -> request.bucket(bucket).key(key).uploadId(id)));
        } catch (FileOperationException.NotFound alreadyEnded) {
            // It was completed, or an earlier attempt aborted it.
        }
    }
}
