// Names and sizes of element types and formats.
#pragma once

#include <string>

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {

class TypeUtils {
public:
    static std::string DataTypeToSerialString(DataType type);         // "DT_FLOAT16"
    static DataType SerialStringToDataType(const std::string& name);  // DT_UNDEFINED if there is none
    static std::string FormatToSerialString(Format format);           // "ND"
    static Format SerialStringToFormat(const std::string& name);      // FORMAT_RESERVED if there is none
    static Format DataFormatToFormat(const std::string& name) { return SerialStringToFormat(name); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }

    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        const int size = GetSizeByDataType(type);
        if (size > 0) length = size;
        return size > 0;
    }
};

}  // namespace ge
