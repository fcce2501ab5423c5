package io.penstock.it.campaign;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP proxy on loopback, in front of a test's server, whose connections can be cut or stalled. */
final class Wire implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong messagesLeft = new AtomicLong(Long.MAX_VALUE);
    private volatile boolean stalled;

    Wire(int serverPort) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.submit(() -> {
                    try (client;
                            Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
                        threads.submit(() -> pump(server, client));
                        return pump(client, server);
                    }
                });
            }
        });
    }

    private Void pump(Socket from, Socket to) throws IOException, InterruptedException {
        sockets.add(from);
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 14];
            for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
                while (stalled) {
                    Thread.sleep(10);
                }
                if (count > 0 && messagesLeft.getAndDecrement() == 0) {
                    cut();
                }
                to.getOutputStream().write(buffer, 0, count);
            }
            return null;
        } finally {
            sockets.remove(from);
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    void cut() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** Cuts once it has passed on so many more pieces, each being what one read gave it. */
    void cutAfter(int messages) {
        messagesLeft.set(messages);
    }

    /** Whether the cut that {@link #cutAfter} asked for has come. */
    boolean hasCut() {
        return messagesLeft.get() < 0;
    }

    void stall(Duration length) throws InterruptedException {
        stalled = true;
        Thread.sleep(length.toMillis());
        stalled = false;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        threads.shutdownNow();
    }
}
