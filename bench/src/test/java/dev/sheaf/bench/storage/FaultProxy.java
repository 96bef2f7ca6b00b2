package dev.sheaf.bench.storage;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;

/** An HTTP proxy on 127.0.0.1 that records requests and injects faults. It serves one request for each connection. */
final class FaultProxy implements AutoCloseable {
    enum Fault {
        NONE,
        STATUS_500,
        STATUS_503,
        SLOW,
        /** Half of the response is sent. */
        CUT_OFF,
        /** The server handles the request, and the client gets no response. */
        LOST,
        /** The request is not forwarded, and is never answered. */
        STALL
    }

    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    /** The request lines, such as {@code GET /bucket/key}. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    final AtomicInteger openConnectionCount = new AtomicInteger();
    final AtomicInteger faultCount = new AtomicInteger();
    volatile Function<String, Fault> faultSelector = _ -> Fault.NONE;

    private final ServerSocket listener;
    private final int serverPort;

    FaultProxy(int serverPort) throws IOException {
        this(serverPort, ServerSocketFactory.getDefault());
    }

    FaultProxy(int serverPort, ServerSocketFactory socketFactory) throws IOException {
        listener = socketFactory.createServerSocket(0, 200, LOOPBACK);
        this.serverPort = serverPort;
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    openConnectionCount.incrementAndGet();
                    Thread.startVirtualThread(() -> serveConnection(client));
                }
            } catch (IOException closed) {
                // The test has ended.
            }
        });
    }

    int getPort() {
        return listener.getLocalPort();
    }

    private void serveConnection(Socket client) {
        try (client) {
            InputStream input = new BufferedInputStream(client.getInputStream());
            String head = readHead(input);
            Matcher length = Pattern.compile("(?i)\r\nContent-Length: (\\d+)").matcher(head);
            byte[] body = input.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
            String request = head.substring(0, head.indexOf(" HTTP/1.1"));
            requests.add(request);
            Fault fault = faultSelector.apply(request);
            faultCount.addAndGet(fault == Fault.NONE ? 0 : 1);
            OutputStream output = client.getOutputStream();
            switch (fault) {
                case STALL -> input.transferTo(OutputStream.nullOutputStream());
                case STATUS_500, STATUS_503 ->
                    output.write(("HTTP/1.1 " + fault.name().substring("STATUS_".length())
                                    + " Injected\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                            .getBytes(StandardCharsets.ISO_8859_1));
                case NONE, SLOW, CUT_OFF, LOST -> {
                    byte[] response = forwardRequest(head, body);
                    Thread.sleep(fault == Fault.SLOW ? 30 : 0);
                    output.write(
                            response,
                            0,
                            fault == Fault.LOST ? 0 : fault == Fault.CUT_OFF ? response.length / 2 : response.length);
                }
            }
        } catch (IOException | InterruptedException closedByClient) {
            // A cancelled request closes its connection.
        } finally {
            openConnectionCount.decrementAndGet();
        }
    }

    private static String readHead(InputStream input) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
            int next = input.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private byte[] forwardRequest(String head, byte[] body) throws IOException {
        try (Socket server = new Socket(LOOPBACK, serverPort)) {
            server.getOutputStream()
                    .write(head.replaceFirst("(?i)Connection: keep-alive", "Connection: close")
                            .getBytes(StandardCharsets.ISO_8859_1));
            server.getOutputStream().write(body);
            return server.getInputStream().readAllBytes();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
