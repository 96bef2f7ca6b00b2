package dev.sheaf.filesystem.compression;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.util.Native;
import dev.sheaf.columnar.error.SheafException;
import java.io.IOException;
import java.io.InputStream;

/** The only caller of zstd-jni, which extracts its native library to a temporary directory on first use. */
public final class ZstdCodec {
    private static volatile boolean loaded;

    private ZstdCodec() {}

    /** Runs before any class of zstd-jni is initialized, because a failed class initialization is permanent. */
    private static void loadLibrary() {
        if (loaded) {
            return;
        }
        try {
            Native.load();
            loaded = true;
        } catch (LinkageError e) {
            throw new SheafException(
                    SheafException.Code.UNSUPPORTED,
                    "zstd's native library cannot be loaded from the temporary directory \""
                            + System.getProperty("ZstdTempFolder", System.getProperty("java.io.tmpdir"))
                            + "\". Set java.io.tmpdir or ZstdTempFolder to a writable directory that allows execution ("
                            + e.getMessage() + ")",
                    e);
        }
    }

    /** Returns the decompressed size, or a negative number if the input is corrupt or exceeds {@code capacity}. */
    public static long decompress(long inputAddress, long inputSize, long outputAddress, long capacity) {
        loadLibrary();
        return Zstd.decompressUnsafe(outputAddress, capacity, inputAddress, inputSize);
    }

    /** Decompresses a sequence of frames. Closing the result closes {@code compressed}. */
    public static InputStream openStream(InputStream compressed) throws IOException {
        loadLibrary();
        return new ZstdInputStreamNoFinalizer(compressed);
    }

    public static long getMaxCompressedSize(long inputSize) {
        loadLibrary();
        return Zstd.compressBound(inputSize);
    }

    /** Writes one frame, and returns its size. */
    public static long compress(
            long inputAddress, long inputSize, long outputAddress, long capacity, int level, boolean withChecksum)
            throws IOException {
        loadLibrary();
        long frameSize = Zstd.compressUnsafe(outputAddress, capacity, inputAddress, inputSize, level, withChecksum);
        if (Zstd.isError(frameSize)) {
            throw new IOException("zstd compression failed: " + Zstd.getErrorName(frameSize));
        }
        return frameSize;
    }
}
