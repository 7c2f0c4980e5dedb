#include "twice.h"

namespace library {

long twice(long value) { return 2 * value; }

}  // namespace library
