// endings STEP...: a program that ends in each way that one can. test_endings.py finds lines by their "// at:" marks.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>

#include "acl/acl.h"
#include "ascrig/api/core_access.h"
#include "ascrig/launch.h"

namespace {

using Step = void (*)();

volatile bool always = true;
int* volatile nowhere = nullptr;

void spin() {
    while (always) nowhere = nullptr;  // at: spin
}

__attribute__((no_sanitize("undefined"))) void store_through_null() {
    *nowhere = 1;  // at: store_through_null
}

int recurse(int depth) { return always ? recurse(depth + 1) + 1 : depth; }  // at: recurse

void throw_exception() {
    throw std::runtime_error("out of luck");  // at: throw_exception
}

void call_abort() {
    std::abort();  // at: call_abort
}

void churn_heap() {
    while (always) delete[] new volatile char[100000];  // at: churn_heap
}

// glibc finds it out while it holds the heap's lock.
void corrupt_heap() {
    char* volatile block = static_cast<char*>(std::malloc(5000));
    void* volatile neighbour = std::malloc(5000);
    std::memset(block, 0, malloc_usable_size(block) + sizeof(size_t));
    std::free(block);  // at: corrupt_heap
    std::free(neighbour);
}

__attribute__((no_sanitize("undefined"))) void print_bad_string() {
    std::printf("%s%d", reinterpret_cast<char*>(nowhere) + 1, 0);  // at: print_bad_string
}

void overrun() {
    void* memory = nullptr;
    aclrtSetDevice(0);
    aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(memory, 4096, 0, 4096);  // at: overrun
}

// Only block 2 takes the step.
void launch(Step step, void* stream = nullptr) {
    aclrtSetDevice(0);
    const auto kernel = [step] {
        ascrig::enter_kernel({"doomed", ascrig::KernelKind::vector, 0, true});
        if (ascrig::api::core_identity().block == 2) step();
    };
    ascrig::launch_kernel(4, 0, stream, ascrig::bind_kernel(kernel));
}

void in_child(Step step) {
    std::fflush(stdout);
    if (fork() == 0) {
        step();
        std::exit(0);
    }
    int status = 0;
    wait(&status);
    std::printf("child %d\n", WEXITSTATUS(status));
}

struct LateUser {
    ~LateUser() { std::printf("late %d\n", aclrtSetDevice(0)); }
};

Step step_named(const std::string& name) {
    const std::map<std::string, Step> steps = {
        {"spin", spin},
        {"store_through_null", store_through_null},
        {"recurse", [] { recurse(0); }},
        {"throw_exception", throw_exception},
        {"call_abort", call_abort},
        {"churn_heap", churn_heap},
        {"corrupt_heap", corrupt_heap},
        {"print_bad_string", print_bad_string},
        {"overrun", overrun},
        {"not_modelled", [] { ascrig::not_modelled("Teleport"); }},
        {"kernel_api", [] { ascrig::api::core_identity(); }},
        {"nothing", [] {}},
        {"fail", [] { std::exit(7); }},
        {"skip_exit_handlers", [] { std::fflush(stdout), _exit(0); }},
        {"leave_folder", [] { std::printf("chdir %d\n", chdir("/")); }},
        {"free_null", [] { aclrtFree(nullptr); }},  // at: free_null
        {"stale_stream", [] { launch([] {}, &errno); }},
        {"synchronize", [] { std::printf("status %d\n", aclrtSynchronizeStream(nullptr)); }},
        {"print_chip", [] { std::puts(aclrtGetSocName()); }},
        {"late_user", [] { static const LateUser kUser; }},
        {"declare_3510", [] { ascrig::declare_architecture(3510); }},
        {"declare_2201", [] { ascrig::declare_architecture(2201); }},
        {"declare_2002", [] { ascrig::declare_architecture(2002); }},
    };
    return steps.at(name);
}

}  // namespace

// A step is NAME, kernel:NAME or child:NAME.
int main(int argc, char** argv) {
    ascrig::declare_architecture(0);
    std::puts("started");
    for (int index = 1; index < argc; ++index) {
        const std::string word = argv[index];
        const Step step = step_named(word.substr(word.find(':') + 1));
        if (word.starts_with("kernel:")) {
            launch(step);
        } else if (word.starts_with("child:")) {
            in_child(step);
        } else {
            step();
        }
    }
}
