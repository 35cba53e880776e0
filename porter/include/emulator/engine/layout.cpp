#include "layout.h"

#include <stdio.h>
#include <string.h>

#include <string>

#include "internal.h"

namespace porter_engine {

void LayoutBuilder::add(char kind, size_t bytes, size_t count, size_t alignment) {
    end_ = round_up(end_, alignment);
    for (size_t i = 0; i < count; ++i, end_ += bytes) {
        if (length_ >= sizeof text_) continue;
        length_ += snprintf(text_ + length_, sizeof text_ - length_, ",%c%zu@%zu", kind, bytes, end_);
    }
}

const char* LayoutBuilder::finish(size_t bytes, size_t alignment) const {
    if (length_ == 0 || length_ >= sizeof text_ || round_up(end_, alignment) != bytes) return nullptr;
    return strdup((std::to_string(bytes) + ":" + (text_ + 1)).c_str());
}

}  // namespace porter_engine
