import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;

/** Tomcat serves JSON on the loopback interface, to connections that the main thread keeps busy. */
public class Tomcat {
    private static final int CONNECTIONS = 16;
    private static final byte LAST_BYTE = 0;
    private static final byte[] REQUEST =
        "GET /tree?depth=3 HTTP/1.1\r\nHost: localhost\r\nCookie: user=1\r\n\r\n"
            .getBytes(StandardCharsets.US_ASCII);

    static final class Trees extends HttpServlet {
        private static final long serialVersionUID = 1;
        private static final ObjectMapper MAPPER = new ObjectMapper();

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException {
            int depth = Integer.parseInt(request.getParameter("depth"));
            byte[] body = MAPPER.writeValueAsBytes(Jackson.tree(depth));
            response.setContentType("application/json");
            response.setContentLength(body.length + 1);
            response.addCookie(request.getCookies()[0]);
            response.getOutputStream().write(body);
            response.getOutputStream().write(LAST_BYTE);
        }
    }

    /** Returns its port. */
    static int serve() throws Exception {
        Logger.getLogger("").setLevel(Level.WARNING);
        var server = new org.apache.catalina.startup.Tomcat();
        server.setBaseDir(".");
        server.setPort(0);
        Connector connector = server.getConnector();
        connector.setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
        connector.setProperty("maxThreads", "2");
        connector.setProperty("maxKeepAliveRequests", "-1");
        Context context = server.addContext("", null);
        server.addServlet("", "trees", new Trees());
        context.addServletMappingDecoded("/tree", "trees");
        server.start();
        return connector.getLocalPort();
    }

    static void awaitAnswer(Socket socket, byte[] buffer) throws IOException {
        for (int size = 0; size == 0 || buffer[size - 1] != LAST_BYTE;) {
            size = socket.getInputStream().read(buffer);
        }
    }

    static Loop.Work work() throws Exception {
        int port = serve();
        List<Socket> sockets = new ArrayList<>();
        for (int i = 0; i < CONNECTIONS; i++) {
            sockets.add(new Socket(InetAddress.getLoopbackAddress(), port));
        }
        byte[] buffer = new byte[1 << 16];
        return () -> {
            for (Socket socket : sockets) {
                socket.getOutputStream().write(REQUEST);
            }
            for (Socket socket : sockets) {
                awaitAnswer(socket, buffer);
            }
            return 1;
        };
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, work());
        System.exit(0);
    }
}
