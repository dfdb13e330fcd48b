// What C++ adds to the passing of values.
#include <optional>
#include <string>
#include <string_view>

#define KEPT __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

enum class Mode : unsigned char { Fast, Safe = 200 };
struct Empty {};
struct Plain { int id; Plain(int id) : id(id) {} };
struct Owner { int id; KEPT ~Owner() { USE(id); } };
struct Holder { Owner owner; };
struct Base { int count = 0; KEPT virtual int add(int amount, Mode mode) { USE(mode); return count += amount; } };

KEPT int after_empty(Empty, int after) { return after; }
KEPT int after_plain(Plain plain, int after) { USE(&plain); return after; }
KEPT int after_holder(Holder holder, double part, int after) { USE(&holder); USE(part); return after; }
KEPT Owner make_owner(int id) { return Owner{ id }; }
KEPT std::string repeat(std::string text, const int &times, char mark) { return text + std::string(times, mark); }
KEPT size_t measure(std::string_view view) { USE(view.data()); return view.size(); }
KEPT std::optional<int> find(bool found) { if (found) return 4; return {}; }
KEPT int fail(int code) { if (code) throw code; return 0; }
template <typename... Numbers> KEPT long sum(Numbers... numbers) { return (numbers + ...); }

int main(int count, char **)
{
	Base base;
	USE(base.add(count + 6, Mode::Safe));
	USE(after_empty({}, count + 1));
	USE(after_plain(9, count + 2));
	USE(after_holder({ { 1 } }, 0.5, count + 3));
	USE(make_owner(count + 4).id);
	USE(repeat("ab", count, '!').size());
	USE(measure(std::string_view("window", count + 2)));
	USE(find(count == 0).has_value());
	USE(sum(count, count + 1L));
	try {
		USE(fail(count));
	} catch (int) {
	}
}
