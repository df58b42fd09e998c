import java.io.File;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.internal.util.BatchSourceFile;
import scala.reflect.internal.util.SourceFile;
import scala.reflect.io.VirtualDirectory;
import scala.reflect.io.VirtualFile;
import scala.tools.nsc.Global;
import scala.tools.nsc.Settings;

/** The Scala compiler: a new instance compiles one file, in memory. */
public class Scalac {
    private static final String PROGRAM = """
        import scala.util.Try
        sealed trait Term
        case class Num(value: BigDecimal) extends Term
        case class Name(text: String) extends Term
        case class Apply(op: Char, terms: List[Term]) extends Term
        trait Show[A] { def show(a: A): String }
        object Show {
          implicit val int: Show[Int] = _.toString
          implicit def list[A](implicit s: Show[A]): Show[List[A]] = _.map(s.show).mkString(",")
          implicit def pair[A: Show, B: Show]: Show[(A, B)] =
            p => implicitly[Show[A]].show(p._1) + implicitly[Show[B]].show(p._2)
        }
        object Main {
          def eval(term: Term, env: Map[String, BigDecimal]): Either[String, BigDecimal] =
            term match {
              case Num(value) => Right(value)
              case Name(text) => env.get(text).toRight(s"no $text")
              case Apply('+', terms) =>
                terms.foldLeft[Either[String, BigDecimal]](Right(0)) { (sum, next) =>
                  for (a <- sum; b <- eval(next, env)) yield a + b
                }
              case Apply(op, _) => Try(op.toString.toInt).toEither.left.map(_.toString).map(_ * 2)
            }
          lazy val text = implicitly[Show[List[(Int, List[Int])]]]
            .show((1 to 9).groupBy(_ % 3).view.mapValues(_.toList).toList.sortBy(_._1))
        }
        """;

    static Loop.Work work() throws Exception {
        var jar = scala.Option.class.getProtectionDomain().getCodeSource().getLocation();
        String library = new File(jar.toURI()).getPath();
        return () -> {
            Settings settings = new Settings();
            settings.classpath().value_$eq(library);
            var output = new VirtualDirectory("out", scala.Option.empty());
            settings.outputDirs().setSingleOutput(output);
            try (Global compiler = new Global(settings)) {
                SourceFile source =
                    new BatchSourceFile(new VirtualFile("Main.scala"), PROGRAM.toCharArray());
                compiler.new Run().compileSources(
                    CollectionConverters.asScala(java.util.List.of(source)).toList());
                if (compiler.reporter().hasErrors()) {
                    throw new IllegalStateException("the source did not compile");
                }
            }
            return 1;
        };
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, work());
    }
}
