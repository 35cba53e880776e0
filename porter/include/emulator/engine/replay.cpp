// Runs the launch that PORTER_REPLAY names, in place of `main`.
//
// Buffers return to the addresses that they had, so pointers to them stay right wherever they are stored.
// Only device variables and registered host memory lie elsewhere in this process, and pointers to those are
// moved.
#include <cxxabi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "internal.h"
#include "memory.h"
#include "saved_launch.h"

namespace porter_engine {
namespace {

const Instance* last_instance;

[[noreturn]] void refuse(const std::string& launch) { unsupported(("replaying " + launch).c_str()); }

[[noreturn]] void refuse_damaged(const std::string& field) { refuse("a damaged file (see '" + field + "')"); }

struct Entry {
    std::map<std::string, std::string> fields;

    bool has(const char* name) const { return fields.count(name); }
    const char* optional(const char* name) const { return has(name) ? fields.at(name).c_str() : nullptr; }

    const std::string& text(const char* name) const {
        if (!has(name)) refuse_damaged(name);
        return fields.at(name);
    }

    uint64_t number(const char* name) const {
        char* end;
        uint64_t value = strtoull(text(name).c_str(), &end, 10);
        if (*end || text(name).empty()) refuse_damaged(name);
        return value;
    }

    Shape shape(const char* name) const {
        Shape read;
        if (sscanf(text(name).c_str(), "%u,%u,%u", &read.x, &read.y, &read.z) != 3) refuse_damaged(name);
        return read;
    }
};

class LaunchReader {
public:
    explicit LaunchReader(const char* path) : file_(path, std::ios::binary) {
        if (!file_) refuse("a file that can't be read");
        for (std::string line, kind, word; std::getline(file_, line) && !line.empty();) {
            std::istringstream words(line);
            words >> kind;
            Entry& entry = entries_[kind].emplace_back();
            while (words >> word) {
                size_t equals = std::min(word.find('='), word.size() - 1);
                entry.fields[word.substr(0, equals)] = word.substr(equals + 1);
            }
        }
        data_start_ = file_.tellg();
        if (only("porter-launch").number("version") != saved_launch_version)
            refuse("a file of another version");
    }

    const std::vector<Entry>& all(const char* kind) { return entries_[kind]; }

    const Entry& only(const char* kind) {
        if (all(kind).size() != 1) refuse_damaged(kind);
        return all(kind).front();
    }

    void read_data(const Entry& entry, char* to) {
        file_.seekg(data_start_ + std::streamoff(entry.number("data")));
        if (!file_.read(to, entry.number("bytes"))) refuse_damaged("data");
    }

private:
    std::ifstream file_;
    std::streampos data_start_;
    std::map<std::string, std::vector<Entry>> entries_;
};

// The numbers and truth values among a kernel's template arguments. Its types may have other names in a port.
std::string constants_in(const std::string& signature) {
    const char* readable = abi::__cxa_demangle(signature.c_str(), nullptr, nullptr, nullptr);
    std::string text = readable ? readable : signature, constants;
    for (size_t at; (at = text.find("HIP_vector_type<")) != text.npos;)
        text.erase(at, text.find('>', at) - at);
    std::replace_if(text.begin(), text.end(), [](char letter) { return strchr("<>(),", letter); }, ' ');
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        if (isdigit(word[0]) || word[0] == '-' || word == "true" || word == "false") constants += word + ",";
    }
    return constants;
}

// Kernels pair up by signature. Those whose signatures the port has changed pair up in order.
const Instance& find_instance(const std::string& name, const std::vector<Entry>& saved) {
    const std::vector<const Instance*> present = instances_named(name);
    if (present.empty()) refuse("kernel " + name + ", which this program lacks");
    auto launched =
        std::find_if(saved.begin(), saved.end(), [](auto& one) { return one.number("launched"); });
    if (launched == saved.end()) refuse_damaged("launched");
    auto group_of = [&](const std::string& signature) {
        bool is_kept = std::any_of(present.begin(), present.end(),
                                   [&](auto one) { return one->signature == signature; }) &&
                       std::any_of(saved.begin(), saved.end(),
                                   [&](auto& one) { return one.text("signature") == signature; });
        return is_kept ? signature : constants_in(signature);
    };
    const std::string group = group_of(launched->text("signature"));
    auto is_in_group = [&](const Entry& one) { return group_of(one.text("signature")) == group; };
    std::vector<const Instance*> candidates;
    for (const Instance* one : present) {
        if (group_of(one->signature) == group) candidates.push_back(one);
    }
    if (ptrdiff_t(candidates.size()) != std::count_if(saved.begin(), saved.end(), is_in_group)) {
        refuse("kernel " + name + ", whose instantiations differ in this program");
    }
    return *candidates[std::count_if(saved.begin(), launched, is_in_group)];
}

// A parameter may have a new name, but not one that another parameter had.
bool are_reordered(const std::string& saved, const std::string& present) {
    std::istringstream before(saved), after(present);
    for (std::string old_name, name; std::getline(before, old_name, ',') && std::getline(after, name, ',');) {
        if (name != old_name && ("," + saved + ",").find("," + name + ",") != saved.npos) return true;
    }
    return false;
}

Memory kind_of(const Entry& entry) {
    for (Memory kind : {Memory::device, Memory::managed, Memory::pinned}) {
        if (entry.text("kind") == name_of(kind)) return kind;
    }
    refuse_damaged("kind");
}

class Replay {
public:
    explicit Replay(const char* path) : file_(path), launch_(file_.only("launch")) {}

    void run() {
        const Instance& instance = find_instance(launch_.text("kernel"), file_.all("instance"));
        std::vector<void*> arguments = restore_arguments(instance);
        restore_variables();
        restore_buffers();
        for (auto [start, bytes] : restored_) move_pointers(start, bytes);
        const Configuration configuration = {launch_.shape("grid"), launch_.shape("block"),
                                             launch_.number("shared_bytes"), nullptr};
        const Launch launch = {instance.identity.name, configuration, instance.identity.max_threads,
                               instance.bind(arguments.data())};
        require_same_pointees(*launch.kernel);
        if (!could_launch(launch)) fault("the launch exceeds what its kernel or the device allows");
        execute(launch);
    }

private:
    struct Move {
        uint64_t from, bytes;
        char* to;
    };

    [[noreturn]] void refuse_parameters() const {
        refuse("kernel " + launch_.text("kernel") + ", whose parameters differ in this program");
    }

    static char* make_room(size_t bytes) {
        char* room = bytes < device_capacity
                         ? static_cast<char*>(aligned_alloc(256, round_up(bytes + 1, 256)))
                         : nullptr;
        if (!room) refuse_damaged("bytes");
        return room;
    }

    void restore(const Entry& entry, char* to) {
        file_.read_data(entry, to);
        restored_.emplace_back(to, entry.number("bytes"));
        record_upload(to, entry.number("bytes"));
    }

    std::vector<void*> restore_arguments(const Instance& instance) {
        if (are_reordered(launch_.text("parameters"), instance.identity.parameters)) refuse_parameters();
        const size_t* size = instance.parameter_sizes;
        std::vector<void*> arguments;
        for (const Entry& entry : file_.all("argument")) {
            if (!*size || *size != entry.number("bytes")) refuse_parameters();
            arguments.push_back(make_room(*size++));
            restore(entry, static_cast<char*>(arguments.back()));
        }
        if (*size) refuse_parameters();
        arguments.push_back(nullptr);
        return arguments;
    }

    void require_same_pointees(const BoundKernel& kernel) {
        for (size_t index = 0; index < kernel.argument_count; ++index) {
            const char* saved = file_.all("argument")[index].optional("points_to");
            const char* present = kernel.arguments[index].pointee_layout;
            if (saved && present && atoi(saved) != atoi(present)) refuse_parameters();
        }
    }

    void restore_variables() {
        std::multimap<std::string, Allocation*> unpaired;
        for (Allocation* allocation : all_allocations()) {
            if (allocation->variable) {
                unpaired.emplace(allocation->variable, allocation);
            } else {
                release(allocation->base);  // a static constructor made it
            }
        }
        for (const Entry& entry : file_.all("variable")) {
            const std::string& name = entry.text("name");
            auto found = unpaired.lower_bound(name);
            if (found == unpaired.end() || found->first != name ||
                found->second->bytes != entry.number("bytes")) {
                refuse("with device variable " + name + ", which this program lacks or declares differently");
            }
            moves_.push_back({entry.number("address"), entry.number("bytes"), found->second->base});
            if (entry.has("data")) restore(entry, found->second->base);
            unpaired.erase(found);
        }
        if (!unpaired.empty()) refuse("without a value for device variable " + unpaired.begin()->first);
    }

    void restore_buffers() {
        for (const Entry& entry : file_.all("buffer")) {
            char* base = reinterpret_cast<char*>(entry.number("address"));
            if (!allocate_at(base, entry.number("bytes"), kind_of(entry), entry.optional("layout"))) {
                refuse("a buffer whose address is not free here");
            }
            restore(entry, base);
        }
        for (const Entry& entry : file_.all("registered")) {
            char* base = make_room(entry.number("bytes"));
            adopt(base, entry.number("bytes"));
            moves_.push_back({entry.number("address"), entry.number("bytes"), base});
            restore(entry, base);
        }
        std::sort(moves_.begin(), moves_.end(), [](auto& one, auto& other) { return one.from > other.from; });
    }

    // Where one variable ends and the next begins, a pointer belongs to the next.
    void move_pointers(char* start, size_t bytes) const {
        for (size_t at = 0; !moves_.empty() && at + 8 <= bytes; at += 8) {
            uint64_t word = word_at(start + at);
            if (word < moves_.back().from) continue;
            auto move = std::partition_point(moves_.begin(), moves_.end(),
                                             [&](auto& one) { return one.from > word; });
            if (word - move->from > move->bytes) continue;
            char* moved = move->to + (word - move->from);
            memcpy(start + at, &moved, sizeof moved);
        }
    }

    LaunchReader file_;
    const Entry& launch_;
    std::vector<Move> moves_;
    std::vector<std::pair<char*, size_t>> restored_;
};

}  // namespace

bool register_instance(Instance& instance) {
    instance.previous = std::exchange(last_instance, &instance);
    return true;
}

std::vector<const Instance*> instances_named(const std::string& name) {
    std::vector<const Instance*> found;
    for (const Instance* one = last_instance; one; one = one->previous) {
        if (one->identity.name == name) found.insert(found.begin(), one);
    }
    return found;
}

void replay_if_asked() {
    if (!settings().replay) return;
    Replay replay(settings().replay);
    replay.run();
    end_run();
}

}  // namespace porter_engine
