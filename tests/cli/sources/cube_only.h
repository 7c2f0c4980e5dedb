constexpr int kSide = 200;
