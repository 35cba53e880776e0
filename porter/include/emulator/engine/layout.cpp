#include "layout.h"

#include <string.h>

#include <string>

#include "internal.h"

namespace porter_engine {

void LayoutBuilder::add(char kind, size_t number_bytes, size_t count, void* value, size_t bytes) {
    if (count_ == marked_) memset(value, 1, bytes);  // a valid value of every type, even of bool
    entries_[count_++] = {kind, number_bytes, count, bytes};
    total_bytes_ += bytes;
}

const char* LayoutBuilder::describe(Build plain, Build with_unions, size_t bytes, size_t alignment) {
    alignas(most_bytes) char blank[most_bytes] = {}, marked[most_bytes];
    LayoutBuilder all, whole_unions;
    with_unions(whole_unions, marked);
    plain(all, blank);
    if (!all.count_ || all.total_bytes_ != whole_unions.total_bytes_) return nullptr;
    std::string text = std::to_string(bytes);
    size_t end = 0;
    for (size_t index = 0; index < all.count_; ++index) {
        LayoutBuilder one;
        one.marked_ = index;
        plain(one, memset(marked, 0, bytes));
        const Entry& field = all.entries_[index];
        size_t start = 0, changed = 0;
        for (size_t at = bytes; at-- > 0;) {
            if (marked[at] != blank[at]) start = at, ++changed;
        }
        const bool is_bit_field = changed < field.number_bytes * field.count || start < end;
        if (is_bit_field || changed > field.bytes || start - end >= alignment) return nullptr;
        for (size_t i = 0; i < field.count; ++i) {
            text += std::string(index + i ? "," : ":") + field.kind + std::to_string(field.number_bytes) + "@" +
                    std::to_string(start + i * field.number_bytes);
        }
        end = start + field.bytes;
    }
    return round_up(end, alignment) == bytes ? strdup(text.c_str()) : nullptr;
}

}  // namespace porter_engine
