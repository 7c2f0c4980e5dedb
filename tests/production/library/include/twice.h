#pragma once

namespace library {
long twice(long value);
}
