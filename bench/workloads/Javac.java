import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** A large real program: deep stacks, thousands of methods, all compilation tiers at once. */
public class Javac {
    private static final int SOURCES = 20;
    private static final String TEMPLATE = String.join("\n",
        "import java.io.*;",
        "import java.util.*;",
        "import java.util.function.*;",
        "import java.util.stream.*;",
        "class C%1$d<T extends Comparable<T>> {",
        "  enum Kind { A, B, C }",
        "  Map<String, List<T>> group(List<T> in, Function<T, String> key) {",
        "    return in.stream().filter(Objects::nonNull).sorted()",
        "        .collect(Collectors.groupingBy(key));",
        "  }",
        "  int count(Kind k, int[] xs) {",
        "    int s = 0;",
        "    for (int x : xs) {",
        "      switch (k) { case A: s += x; break; case B: s ^= x << %1$d; break; default: s--; }",
        "    }",
        "    return s;",
        "  }",
        "  String read(Reader r) {",
        "    try (BufferedReader b = new BufferedReader(r)) {",
        "      return b.lines().map(l -> l.trim() + %1$d).collect(Collectors.joining(\",\"));",
        "    } catch (IOException e) { throw new IllegalStateException(e); }",
        "  }",
        "  Runnable task(T t) {",
        "    return new Runnable() { public void run() { System.out.println(t); } };",
        "  }",
        "}");

    static JavaFileObject source(int n) {
        String text = String.format(TEMPLATE, n);
        URI uri = URI.create("string:///C" + n + ".java");
        return new SimpleJavaFileObject(uri, JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return text;
            }
        };
    }

    static JavaFileManager discardingOutput(JavaFileManager files) {
        return new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("null:///" + name), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return new ByteArrayOutputStream();
                    }
                };
            }
        };
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, work());
    }

    static Loop.Work work() {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        JavaFileManager files = discardingOutput(compiler.getStandardFileManager(null, null, null));
        List<String> options = Collections.singletonList("-proc:none");
        List<JavaFileObject> sources = new ArrayList<>();
        for (int n = 0; n < SOURCES; n++) {
            sources.add(source(n));
        }
        return () -> {
            if (!compiler.getTask(null, files, null, options, null, sources).call()) {
                throw new IllegalStateException("the sources did not compile");
            }
            return 1;
        };
    }
}
