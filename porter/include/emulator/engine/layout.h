// Describes a type's fields as text, so that the checker can compare a buffer by type.
//
// "8:f4@0,i4@4" is a type of 8 bytes with a float and an int. The kinds are f (IEEE float), b (bfloat),
// i (signed), u (unsigned) and p (pointer). Plain structs are read by initialising them from objects that
// note what they are converted to. Any other class has no layout.
#pragma once
#include <stddef.h>

#include <type_traits>
#include <utility>

#include "device.h"

namespace porter_engine {

class LayoutBuilder {
public:
    static constexpr size_t most_fields = 32;

    void add(char kind, size_t bytes, size_t count, size_t alignment);

    // Null unless the fields, placed as a compiler places them, fill the type.
    const char* finish(size_t bytes, size_t alignment) const;

private:
    char text_[most_fields * 48] = {};
    size_t length_ = 0, end_ = 0;
};

namespace reflection {

template <class T, class = void> constexpr bool is_packed = false;
template <class T> constexpr bool is_packed<T, std::void_t<typename Packed<T>::Element>> = true;

template <class T, class = void> constexpr bool is_complete = false;
template <class T> constexpr bool is_complete<T, std::void_t<decltype(sizeof(T))>> = true;

template <class T> constexpr bool is_leaf = std::is_scalar_v<T> || is_packed<T>;

template <class T> void add_leaf(LayoutBuilder& builder, size_t count, size_t alignment) {
    if constexpr (std::is_same_v<T, Float16Bits>) {
        builder.add('f', 2, count, alignment);
    } else if constexpr (std::is_same_v<T, Bfloat16Bits>) {
        builder.add('b', 2, count, alignment);
    } else if constexpr (is_packed<T>) {
        add_leaf<typename Packed<T>::Element>(builder, count * Packed<T>::count, alignment);
    } else {
        char kind = std::is_floating_point_v<T> ? 'f'
                    : std::is_pointer_v<T>      ? 'p'
                    : std::is_signed_v<T>       ? 'i'
                                                : 'u';
        builder.add(kind, sizeof(T), count, alignment);
    }
}

struct Field {
    LayoutBuilder& builder;

    template <class T, class = std::enable_if_t<is_leaf<T>>> operator T() const {
        add_leaf<T>(builder, 1, alignof(T));
        return T();
    }
};

template <size_t> using FieldAt = Field;

template <class T, class Indices, class = void> constexpr bool takes = false;
template <class T, size_t... I>
constexpr bool takes<T, std::index_sequence<I...>, std::void_t<decltype(T{std::declval<FieldAt<I>>()...})>> =
    true;

template <class T, size_t Count = 0> constexpr size_t count_fields() {
    if constexpr (Count < LayoutBuilder::most_fields && takes<T, std::make_index_sequence<Count + 1>>) {
        return count_fields<T, Count + 1>();
    } else {
        return Count;
    }
}

template <class T, size_t... I> void add_fields(LayoutBuilder& builder, std::index_sequence<I...>) {
    if constexpr (sizeof...(I) > 0) (void)T{FieldAt<I>{builder}...};
}

template <class T> const char* describe() {
    LayoutBuilder builder;
    if constexpr (is_leaf<T>) {
        add_leaf<T>(builder, 1, alignof(T));
    } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T> && std::is_trivially_copyable_v<T> &&
                         sizeof(T) <= 512) {
        add_fields<T>(builder, std::make_index_sequence<count_fields<T>()>());
    }
    return builder.finish(sizeof(T), alignof(T));
}

}  // namespace reflection

template <class T> const char* layout_of() {
    using Element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    if constexpr (std::is_object_v<Element> && reflection::is_complete<Element>) {
        static const char* const layout = reflection::describe<Element>();
        return layout;
    } else {
        return nullptr;
    }
}

}  // namespace porter_engine
