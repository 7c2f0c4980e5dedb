// CANN's log. Lines go to stderr, from the level in ASCEND_GLOBAL_LOG_LEVEL up: by default, errors.
#pragma once

#include <cstdint>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10
#define MSG_LENGTH 1024

// Labels that the log macros of the operator trees expect from the tree's CMake.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME "OP_TILING"
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif

enum { DLOG_TYPE_DEBUG = 0, DLOG_TYPE_RUN = 1 };

// The modules that operators log as. All share one level.
enum { APP = 33, TBE = 57, ASCENDCKERNEL = 60, OP = 63 };

extern "C" {

// 1 if lines of that level are shown, else 0.
int32_t CheckLogLevel(int32_t moduleId, int32_t logLevel);
int32_t AlogCheckDebugLevel(uint32_t moduleId, int32_t level);

void DlogRecord(int32_t moduleId, int32_t level, const char* fmt, ...);
int32_t AlogRecord(uint32_t moduleId, uint32_t logType, int32_t level, const char* fmt, ...);
}

#define ASCRIG_DLOG(module, level, ...) \
    (CheckLogLevel(module, level) == 1 ? DlogRecord(module, level, __VA_ARGS__) : void())
#define dlog_debug(moduleId, ...) ASCRIG_DLOG(moduleId, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(moduleId, ...) ASCRIG_DLOG(moduleId, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(moduleId, ...) ASCRIG_DLOG(moduleId, DLOG_WARN, __VA_ARGS__)
#define dlog_error(moduleId, ...) ASCRIG_DLOG(moduleId, DLOG_ERROR, __VA_ARGS__)
