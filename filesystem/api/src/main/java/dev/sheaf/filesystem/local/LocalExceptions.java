package dev.sheaf.filesystem.local;

import dev.sheaf.filesystem.FileOperationException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Translates the exceptions of {@code java.nio.file}. */
final class LocalExceptions {
    private LocalExceptions() {}

    static IOException translate(IOException exception) {
        String message = String.valueOf(exception.getMessage());
        return switch (exception) {
            case NoSuchFileException _ -> new FileOperationException.NotFound(message, exception);
            case FileAlreadyExistsException _ -> new FileOperationException.AlreadyExists(message, exception);
            case AccessDeniedException _ -> new FileOperationException.PermissionDenied(message, exception);
            case FileSystemException e ->
                new FileOperationException(message, Objects.requireNonNullElse(e.getReason(), e.toString()), e);
            default -> exception;
        };
    }
}
