/* Methods that are never unloaded: those of the boot loader's classes, and from JDK 11 on also
 * those of the platform's and the application's loader. Only redefinition frees them. */
#ifndef SF_HOTSPOT_LASTING_H
#define SF_HOTSPOT_LASTING_H

#include "hotspot/method.h"

/* False where in doubt, as for the remains of a dead method. It counts no fault. */
bool sf_method_is_lasting(sf_reader *reader, const sf_method *method);

#endif
