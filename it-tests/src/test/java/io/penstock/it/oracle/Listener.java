package io.penstock.it.oracle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A loopback port that answers each request to connect as Oracle's listener does for a service that it does not know. */
public final class Listener implements AutoCloseable {
    private static final byte REFUSE = 4;
    private static final int HEAD_BYTES = 8;

    private final ServerSocket socket;
    private final List<String> requests = new CopyOnWriteArrayList<>();

    public Listener() {
        try {
            socket = new ServerSocket(0, 8, InetAddress.getByName("127.0.0.1"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread thread = new Thread(this::serve, "oracle-listener");
        thread.setDaemon(true);
        thread.start();
    }

    public int port() {
        return socket.getLocalPort();
    }

    /** What each client asked for. */
    List<String> requests() {
        return requests;
    }

    private void serve() {
        byte[] reason = "(DESCRIPTION=(ERR=12514)(ERROR_STACK=(ERROR=(CODE=12514)(EMFI=4))))".getBytes(ISO_8859_1);
        int length = HEAD_BYTES + 4 + reason.length;
        ByteBuffer refusal =
                ByteBuffer.allocate(length).putShort(0, (short) length).put(4, REFUSE);
        refusal.position(HEAD_BYTES + 2).putShort((short) reason.length).put(reason);
        while (!socket.isClosed()) {
            try (Socket client = socket.accept()) {
                DataInputStream in = new DataInputStream(client.getInputStream());
                // A long descriptor follows in a packet of its own.
                String request = "";
                while (!request.contains("CONNECT_DATA")) {
                    request += new String(in.readNBytes(in.readUnsignedShort() - Short.BYTES), ISO_8859_1);
                }
                requests.add(request);
                client.getOutputStream().write(refusal.array());
            } catch (IOException e) {
                requests.add(e.toString());
            }
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
