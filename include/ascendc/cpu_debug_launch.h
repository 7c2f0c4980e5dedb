// In the vendor's CPU mode, this makes <<<>>> work. Here the driver does that for every source.
#pragma once

#include "ascrig/launch_syntax.h"
#include "basic_api/language.h"
