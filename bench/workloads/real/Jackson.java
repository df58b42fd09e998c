import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Jackson: turns a tree of objects into JSON and back, by reflection and deep recursion. */
public class Jackson {
    private static final int DEPTH = 6;
    private static final int TRIPS = 10;

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    public static class Node {
        public UUID id;
        public Date created;
        public BigDecimal price;
        public TimeUnit unit;
        public Map<String, double[]> series = new TreeMap<>();
        public List<Node> children = new ArrayList<>();
    }

    static Node tree(int depth) {
        Node node = new Node();
        node.id = new UUID(depth, -depth);
        node.created = new Date(depth * 1_000_000_000L);
        node.price = BigDecimal.valueOf(depth * 12345L, 2);
        node.unit = TimeUnit.values()[depth];
        node.series.put("\"level\" " + depth, new double[] {Math.sqrt(depth), depth / 7.0});
        for (int i = 0; depth > 0 && i < 2; i++) {
            node.children.add(tree(depth - 1));
        }
        return node;
    }

    /** A new mapper has to introspect the classes again. */
    static long roundTrips(Node node) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        for (int i = 0; i < TRIPS; i++) {
            JsonNode json = mapper.readTree(mapper.writeValueAsBytes(node));
            node = mapper.readValue(json.toPrettyString(), Node.class);
        }
        return node.children.size();
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, () -> roundTrips(tree(DEPTH)));
    }
}
