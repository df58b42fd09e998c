/* Turns the names that a JVM or a linker uses into the names that people read. Each function
 * returns a string to free(), or NULL if memory ran out. */
#ifndef SUREFOOT_REPORT_NAMES_H
#define SUREFOOT_REPORT_NAMES_H

/* "java/util/Map", "get" becomes "java.util.Map.get". The numbers that the JVM gives to lambdas
 * and hidden classes differ from run to run, and are left out. */
char *name_of_java_method(const char *class_name, const char *method);

/* Likewise "java.util.Map" for a class, and "int[][]" for "[[I". */
char *name_of_class(const char *class_name);

/* The demangled `symbol` with no parameter list, or "[libfoo.so]" if `symbol` is NULL. */
char *name_of_c_function(const char *library, const char *symbol);

/* `name`, in UTF-8 or the JVM's modified UTF-8, as valid UTF-8 that is safe in any report. Control
 * characters, marks that reorder text and ';' become \uXXXX, and stray bytes become \xXX. Applying
 * it twice changes nothing more. */
char *name_made_printable(const char *name);

#endif
