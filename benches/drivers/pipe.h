// A driver's end of the pipes to a benchmark; src/engines/driver.rs is the other. Every message is an
// array: its size in bytes as a u64, then the bytes, all in the machine's own order.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

[[noreturn]] inline void fail(const std::string& why) {
    std::fprintf(stderr, "driver: %s\n", why.c_str());
    std::_Exit(1);
}

// Takes over standard output before main, and sends what an engine prints to standard error.
inline FILE* const replies = [] {
    FILE* pipe = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return pipe;
}();

// The next message. When the benchmark hangs up, the driver ends.
template <class T>
std::vector<T> receive() {
    uint64_t bytes;
    if (std::fread(&bytes, sizeof bytes, 1, stdin) != 1) std::_Exit(0);
    if (bytes % sizeof(T) != 0) fail("a message is not a whole number of items");
    std::vector<T> items(bytes / sizeof(T));
    if (std::fread(items.data(), 1, bytes, stdin) != bytes) fail("a message is cut short");
    return items;
}

inline std::string receive_text() {
    auto text = receive<char>();
    return {text.begin(), text.end()};
}

template <class T>
void send(const std::vector<T>& items) {
    uint64_t bytes = items.size() * sizeof(T);
    std::fwrite(&bytes, sizeof bytes, 1, replies);
    std::fwrite(items.data(), 1, bytes, replies);
    std::fflush(replies);
}

using Duration = std::chrono::nanoseconds;

template <class Work>
Duration time(Work&& work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::steady_clock::now() - start;
}

inline void send(Duration time) { send(std::vector<uint64_t>{uint64_t(time.count())}); }

// Runs the commands that arrive, by name.
[[noreturn]] inline void serve(const std::map<std::string, std::function<void()>>& commands) {
    for (;;) {
        auto name = receive_text();
        auto command = commands.find(name);
        if (command == commands.end()) fail("no command is called " + name);
        command->second();
    }
}

}  // namespace bench
