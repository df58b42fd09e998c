import clojure.lang.IFn;
import clojure.lang.RT;

/** Clojure, whose library is bytecode that javac did not write: compiles a program and runs it. */
public class Clojure {
    private static final String PROGRAM = String.join("\n",
        "(ns workload (:require [clojure.string :as s] [clojure.walk :as w] [clojure.edn :as e]))",
        "(defprotocol Shape (area [this]))",
        "(defrecord Box [w h] Shape (area [_] (* w h)))",
        "(defmulti show class)",
        "(defmethod show Long [n] (format \"%x\" n))",
        "(defmethod show :default [x] (pr-str x))",
        "(defmacro or-zero [& body] `(try ~@body (catch ArithmeticException _# 0)))",
        "(defn primes [[p & more]] (lazy-seq (cons p (primes (remove #(zero? (mod % p)) more)))))",
        "(defn tree [n] (if (zero? n) n {:left (tree (dec n)) :right [(tree (dec n)) #{n}]}))",
        "(defn words [text] (->> (re-seq #\"\\w+\" text) (map s/upper-case) frequencies sort))",
        "(defn round [n]",
        "  (let [total (atom 0)",
        "        grown (w/postwalk #(if (number? %) (+ % n) %) (tree 5))]",
        "    (doseq [i (range 200)] (swap! total + (area (->Box i (or-zero (/ n (mod i 50)))))))",
        "    (+ (long @total)",
        "       (count (words (s/join \" \" (map show (take 40 (primes (iterate inc 2)))))))",
        "       (count (e/read-string (show grown)))",
        "       (transduce (comp (filter odd?) (map #(.length (str %)))) + (range 1000)))))",
        "(reduce + (map round (range 20)))");

    public static void main(String[] args) throws Exception {
        IFn load = RT.var("clojure.core", "load-string");
        Loop.run(args, () -> (Long) load.invoke(PROGRAM));
    }
}
