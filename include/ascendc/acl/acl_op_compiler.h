// Hosts of single operators include this for what acl.h has. The calls that compile a graph's operator are not
// modelled.
#pragma once

#include "acl/acl.h"
