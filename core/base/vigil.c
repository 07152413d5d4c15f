#include "base/vigil.h"

#include "base/machine.h"

/* Either side may be stopped between any two steps. Reading in the reverse order of the writes, a
 * reader then gets a time at which the clock had run down, and never an earlier one. */
moment vigil_read(const vigil *self) {
    double limit = self->limit, lost = self->lost, now = machine_seconds();
    return (moment){now, now - lost < limit ? now - lost : limit};
}

double vigil_wind(vigil *self, double seconds) {
    moment now = vigil_read(self);
    self->lost = now.real - now.watched;
    self->limit = now.watched + seconds;
    return now.watched;
}
