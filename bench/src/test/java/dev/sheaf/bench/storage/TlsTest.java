package dev.sheaf.bench.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** S3 and HTTP through a TLS endpoint on 127.0.0.1, with a certificate that the test creates. */
@Tag("server")
class TlsTest extends AbstractS3Test {
    private static final String PASSWORD = "test-password";

    private static SSLContext createContext(Path directory) throws Exception {
        Path file = directory.resolve("keys.p12");
        var _ = S3Server.runCommand(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "san=ip:127.0.0.1",
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString());
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    @Test
    void certificateIsVerifiedAndStalledRequestTimesOut(@TempDir Path directory) throws Exception {
        SSLContext context = createContext(directory);
        SSLSocketFactory defaultFactory = HttpsURLConnection.getDefaultSSLSocketFactory();
        try (FaultProxy tlsProxy = new FaultProxy(server.getPort(), context.getServerSocketFactory())) {
            String createSecret =
                    S3Server.formatCreateSecret(tlsProxy.getPort()).replace(", USE_SSL false", "");
            String url = "'https://127.0.0.1:" + tlsProxy.getPort() + "/sheaf/tls.parquet'";
            execute(createSecret + "; SET http_retries = 0");
            for (String source : List.of("'$/tls.parquet'", url)) {
                assertThatThrownBy(() -> query("FROM " + source)).hasMessageContaining("certification path");
            }
            assertThat(tlsProxy.requests).isEmpty();

            HttpsURLConnection.setDefaultSSLSocketFactory(context.getSocketFactory());
            System.setProperty("javax.net.ssl.trustStorePassword", PASSWORD);
            System.setProperty(
                    "javax.net.ssl.trustStore", directory.resolve("keys.p12").toString());
            execute(createSecret);
            execute("COPY (SELECT range AS i, md5(range::VARCHAR) AS s FROM range(50000)) TO '$/tls.parquet'");
            assertThat(query("SELECT sum(i), count(DISTINCT s) FROM '$/tls.parquet'"))
                    .isEqualTo("1249975000,50000");
            // The request is not signed, so this is the server's own response.
            assertThatThrownBy(() -> query("FROM " + url)).hasMessageContaining("HTTP status 403");

            tlsProxy.faultSelector = _ -> FaultProxy.Fault.STALL;
            execute("SET http_timeout = 1");
            assertThatThrownBy(() -> query("FROM '$/tls.parquet'")).hasMessageContaining("http_timeout");
            waitUntil(() -> tlsProxy.openConnectionCount.get() == 0);
        } finally {
            HttpsURLConnection.setDefaultSSLSocketFactory(defaultFactory);
            System.clearProperty("javax.net.ssl.trustStore");
            System.clearProperty("javax.net.ssl.trustStorePassword");
        }
    }
}
