// What the headers of the built-in aclnn pairs call. It serves both C and C++.
//
// libascrig exports no pair under its own name, so that none can take the place of a project's at link time.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// A function of the project ops/<project>, which is built on first use. If that fails, the run ends with the reason.
void* ascrig_built_in_function(const char* project, const char* function);

#ifdef __cplusplus
}
#endif

#define ASCRIG_BUILT_IN(project, function) ((__typeof__(&(function)))ascrig_built_in_function(project, #function))
