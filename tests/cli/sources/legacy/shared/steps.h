#pragma once

struct Steps {
    int first;
    int step;
};
