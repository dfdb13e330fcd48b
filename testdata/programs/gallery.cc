// What makes C++ hard to nest without stubs in the log: exceptions, library functions that are
// called through pointers, and exit handlers. gallery N takes an odd path in round N.
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

static struct Farewell {
	std::string text = std::string(40, '.');
	~Farewell() { std::cout << text << std::endl; }
} farewell;

__attribute__((noinline)) static int width_of(const std::string &text)
{
	try {
		return std::stoi(text);
	} catch (const std::invalid_argument &error) {
		return error.what()[0];
	}
}

extern "C" __attribute__((noinline)) void rehang()
{
	std::cout << "odd\n";
}

int main(int, char **argv)
{
	const long odd_round = std::strtol(argv[1], nullptr, 10);
	std::map<std::string, int> walls;
	for (int round = 0; round < 30; round++) {
		std::ostringstream wall;
		wall << "wall " << round * 7 % 11;
		walls[wall.str()] += width_of(round % 9 ? std::to_string(round) : "wide");
		if (round == odd_round)
			rehang();
	}
	for (const auto &wall : walls)
		std::cout << wall.first << ' ' << wall.second << '\n';
}
