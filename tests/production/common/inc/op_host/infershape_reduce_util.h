#error "op_common has a header of this name, which comes first"
