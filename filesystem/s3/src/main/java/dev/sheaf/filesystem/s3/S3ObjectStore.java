package dev.sheaf.filesystem.s3;

import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.StorageSettings;
import dev.sheaf.filesystem.UrlLocation;
import dev.sheaf.filesystem.remote.ObjectFileSystem;
import dev.sheaf.filesystem.remote.ObjectInfo;
import dev.sheaf.filesystem.remote.ObjectStore;
import dev.sheaf.filesystem.remote.ObjectUpload;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The objects of S3. The authority of a URL is the bucket, and the version of an object is its ETag. */
record S3ObjectStore(S3Clients clients) implements ObjectStore {
    private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d{1,18})-\\d+/(\\d{1,18})");

    /** Keeps the provider from loading any other class until S3 is used. */
    static FileSystem createFileSystem(StorageSettings settings) {
        return ObjectFileSystem.create(new S3ObjectStore(new S3Clients(settings)), settings);
    }

    /** Some servers quote an ETag in a header but not in a listing. */
    private static ObjectInfo createInfo(
            @Nullable Long size, @Nullable Instant modificationTime, @Nullable String etag) {
        return new ObjectInfo(
                size == null ? -1 : size,
                Objects.requireNonNullElse(modificationTime, Instant.EPOCH),
                etag == null || etag.isEmpty() ? null : etag.replace("\"", ""));
    }

    /** The JDK's client accepts a response that breaks off within its headers. */
    private static void requireCompleteHeaders(
            @Nullable Long contentLength, @Nullable String etag, boolean requiresEtag) throws EOFException {
        if (contentLength == null || (etag == null ? requiresEtag : etag.startsWith("\"") != etag.endsWith("\""))) {
            throw new EOFException("the headers of the response are incomplete");
        }
    }

    @Override
    public @Nullable ObjectInfo getInfo(UrlLocation location) throws IOException {
        if (location.getKey().isEmpty()) {
            return null;
        }
        try {
            HeadObjectResponse response = clients.call(
                    location,
                    client -> client.headObject(
                            request -> request.bucket(location.authority()).key(location.getKey())));
            requireCompleteHeaders(response.contentLength(), response.eTag(), false);
            return createInfo(response.contentLength(), response.lastModified(), response.eTag());
        } catch (FileOperationException.NotFound absent) {
            return null;
        }
    }

    @Override
    public ObjectContent openRange(UrlLocation location, long offset, long length, @Nullable String expectedVersion)
            throws IOException {
        if (getObject(
                        location,
                        length < 0 ? null : "bytes=" + offset + "-" + (offset + length - 1),
                        expectedVersion,
                        _ -> offset)
                instanceof ObjectContent content) {
            return content;
        }
        throw new FileOperationException.RequestFailed(
                location.toString(), "the server ignores the Range header", null);
    }

    @Override
    public boolean supportsTail() {
        return true;
    }

    @Override
    public @Nullable ObjectContent openTail(UrlLocation location, int length) throws IOException {
        try {
            return location.getKey().isEmpty()
                    ? null
                    : getObject(location, "bytes=-" + length, null, size -> Math.max(0, size - length));
        } catch (FileOperationException.NotFound | FileOperationException.RequestFailed absentOrUnsupported) {
            return null;
        }
    }

    /** Returns null unless the response starts at the offset that {@code expectedOffset} gives for the object's size. */
    private @Nullable ObjectContent getObject(
            UrlLocation location,
            @Nullable String rangeHeader,
            @Nullable String expectedVersion,
            LongUnaryOperator expectedOffset)
            throws IOException {
        ResponseInputStream<GetObjectResponse> stream;
        try {
            stream = clients.call(
                    location,
                    client -> client.getObject(request -> request.bucket(location.authority())
                            .key(location.getKey())
                            .range(rangeHeader)
                            .ifMatch(expectedVersion == null ? null : '"' + expectedVersion + '"')));
        } catch (FileOperationException.AlreadyExists preconditionFailed) {
            throw new FileOperationException.NotFound(location.toString(), null);
        }
        GetObjectResponse response = stream.response();
        Matcher range = CONTENT_RANGE.matcher(String.valueOf(response.contentRange()));
        boolean isPartial = range.matches();
        try {
            requireCompleteHeaders(response.contentLength(), response.eTag(), expectedVersion != null);
            if (isPartial != (response.sdkHttpResponse().statusCode() == HttpURLConnection.HTTP_PARTIAL)) {
                throw new EOFException("the response has no valid Content-Range");
            }
        } catch (EOFException e) {
            stream.abort();
            throw e;
        }
        long size = isPartial ? Long.parseLong(range.group(2)) : response.contentLength();
        if ((isPartial ? Long.parseLong(range.group(1)) : 0) != expectedOffset.applyAsLong(size)) {
            stream.abort();
            return null;
        }
        return new ObjectContent(
                createInfo(size, response.lastModified(), response.eTag()), new FilterInputStream(stream) {
                    @Override
                    public int read(byte[] target, int targetOffset, int maxCount) throws IOException {
                        try {
                            return super.read(target, targetOffset, maxCount);
                        } catch (SdkException e) {
                            throw new IOException(e.getMessage(), e);
                        }
                    }
                });
    }

    @Override
    public ListingPage list(
            UrlLocation directory,
            String keyPrefix,
            boolean isRecursive,
            int maxCount,
            @Nullable String continuationToken)
            throws IOException {
        ListObjectsV2Response response = clients.call(
                directory,
                client -> client.listObjectsV2(request -> request.bucket(directory.authority())
                        .prefix(keyPrefix)
                        .delimiter(isRecursive ? null : "/")
                        .maxKeys(maxCount)
                        .encodingType(EncodingType.URL)
                        .continuationToken(continuationToken)));
        Map<String, ObjectInfo> objects = new HashMap<>();
        for (S3Object object : response.contents()) {
            objects.put(object.key(), createInfo(object.size(), object.lastModified(), object.eTag()));
        }
        if (response.isTruncated() == null) {
            throw new EOFException("the listing is incomplete");
        }
        if (response.isTruncated() && response.nextContinuationToken() == null) {
            throw new EOFException("the listing is truncated, and has no continuation token");
        }
        return new ListingPage(
                objects,
                response.commonPrefixes().stream().map(CommonPrefix::prefix).toList(),
                response.isTruncated() ? response.nextContinuationToken() : null);
    }

    @Override
    public ObjectUpload startUpload(UrlLocation location, boolean replaces) throws IOException {
        if (location.getKey().isEmpty()) {
            throw new FileOperationException.RequestFailed(location.toString(), "the URL has no key", null);
        }
        return new S3Upload(clients, location, replaces);
    }

    @Override
    public void delete(UrlLocation location) throws IOException {
        var _ = clients.call(
                location,
                client -> client.deleteObject(
                        request -> request.bucket(location.authority()).key(location.getKey())));
    }

    @Override
    public String getNamespace(UrlLocation location) {
        return String.valueOf(clients.getSecret(location).findOption("endpoint"));
    }

    @Override
    public void shutDown() {
        clients.close();
    }
}
