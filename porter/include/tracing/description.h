// What the checker read from the program's debug information, and left in a file beside the program.
// gpu/description.py has the format.
#pragma once
#include <limits.h>
#include <link.h>
#include <stdlib.h>

#include <fstream>
#include <map>
#include <sstream>
#include <string>

namespace porter_tracing {

struct Described {
    std::string name, parameters, types;  // a variable's `types` is its layout
};

class Description {
public:
    Description() {
        char program[PATH_MAX];
        std::ifstream file(realpath("/proc/self/exe", program) ? program + std::string(".description") : "");
        if (!file) entries_["!"].name = "its description can't be read";
        for (std::string line, key; std::getline(file, line);) {
            std::istringstream fields(line);
            std::getline(fields, key, '\t');
            Described& entry = entries_[key];
            for (auto* field : {&entry.name, &entry.parameters, &entry.types})
                std::getline(fields, *field, '\t');
        }
        dl_iterate_phdr(note_load_address, &load_address_);
    }

    // The runtime is told both the host's address for a kernel or variable, and the device's name for it.
    const Described* find(const void* address, const char* symbol, bool is_managed = false) const {
        const Described* named = at(symbol);
        return named ? named
                     : at((is_managed ? "*" : "") + std::to_string(uintptr_t(address) - load_address_));
    }

    const Described* obstacle() const { return at("!"); }

private:
    // The first object is the program itself.
    static int note_load_address(dl_phdr_info* object, size_t, void* address) {
        *static_cast<uintptr_t*>(address) = object->dlpi_addr;
        return 1;
    }

    const Described* at(const std::string& key) const {
        auto found = entries_.find(key);
        return found == entries_.end() ? nullptr : &found->second;
    }

    std::map<std::string, Described> entries_;
    uintptr_t load_address_ = 0;
};

}  // namespace porter_tracing
