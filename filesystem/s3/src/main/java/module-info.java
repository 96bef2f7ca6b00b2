/** Amazon S3 and compatible object stores. */
module dev.sheaf.filesystem.s3 {
    requires dev.sheaf.columnar;
    requires dev.sheaf.filesystem;
    requires static org.jspecify;
    requires software.amazon.awssdk.auth;
    requires software.amazon.awssdk.awscore;
    requires software.amazon.awssdk.core;
    requires software.amazon.awssdk.http;
    requires software.amazon.awssdk.http.urlconnection;
    requires software.amazon.awssdk.identity.spi;
    requires software.amazon.awssdk.regions;
    requires software.amazon.awssdk.retries.api;
    requires software.amazon.awssdk.services.s3;
    requires software.amazon.awssdk.utils;

    provides dev.sheaf.filesystem.FileSystemProvider with
            dev.sheaf.filesystem.s3.S3FileSystemProvider;
}
