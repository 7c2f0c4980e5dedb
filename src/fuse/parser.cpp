#include "fuse/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <utility>

#include "fuse/numpy.h"
#include "report/source_text.h"
#include "support/encoding.h"
#include "support/error.h"

namespace ascrig::fuse {
namespace {

using Form = Object::Form;

struct Token {
    enum class Kind : uint8_t { name, number, string, sign, separator, end };

    Kind kind;
    std::string_view text;
};

struct Operator {
    std::string_view sign;
    int precedence;
    std::string_view function;
};

constexpr int kComparison = 1;
constexpr Operator kOperators[] = {{"<", kComparison, "less"},
                                   {"<=", kComparison, "less_equal"},
                                   {">", kComparison, "greater"},
                                   {">=", kComparison, "greater_equal"},
                                   {"==", kComparison, "equal"},
                                   {"!=", kComparison, "not_equal"},
                                   {"|", 2, "bitwise_or"},
                                   {"^", 3, "bitwise_xor"},
                                   {"&", 4, "bitwise_and"},
                                   {"<<", 5, "left_shift"},
                                   {">>", 5, "right_shift"},
                                   {"+", 6, "add"},
                                   {"-", 6, "subtract"},
                                   {"*", 7, "multiply"},
                                   {"/", 7, "divide"},
                                   {"//", 7, "floor_divide"},
                                   {"%", 7, "remainder"}};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

class Parser {
public:
    Parser(Builder& builder, std::string_view source, const std::string& origin)
        : builder_(builder), source_(source), origin_(origin) {
        const Graph& graph = builder.graph();
        for (size_t symbol = 0; symbol < graph.symbols.size(); ++symbol)
            names_[graph.symbols[symbol]] = {Object::of(Size::symbol(symbol)), true};
        for (int node = 0; node < std::ssize(graph.nodes); ++node) {
            if (graph.nodes[node].kind == Kind::input)
                names_[graph.inputs[graph.nodes[node].tensor].name] = {Object::of(Value(builder, node)), true};
        }
    }

    Parsed parse(const Names& wanted) {
        token_ = scan();
        Names statements;
        while (token_.kind != Token::Kind::end) {
            if (token_.kind != Token::Kind::separator) {
                statement();
                statements.push_back(spelled_);
            }
            if (token_.kind == Token::Kind::separator) advance();
            spelled_.clear();
        }
        for (const std::string& name : wanted) {
            if (std::ranges::count(assigned_, name) == 0)
                throw Error(fmt::format("--out {0}: nothing is assigned to {0}", name));
        }
        for (const std::string& name : assigned_) {
            const Named& named = names_[name];
            const bool is_result = !named.is_read && name[0] != '_' && named.object.form != Form::word &&
                                   named.object.form != Form::none &&
                                   !(named.object.form == Form::value && named.object.value.is_number());
            if (!is_result && std::ranges::count(wanted, name) == 0) continue;
            if (named.object.form != Form::value)
                throw Error(fmt::format(
                    "the output {} is not a tensor: give each item a name, and write a decimal comma as a point",
                    name));
            builder_.output(name, named.object.value);
        }
        if (builder_.graph().outputs.empty())
            throw Error(origin_ + " has no output: assign a tensor to a name, as in z = x + y");
        return {builder_.finish(), statements};
    }

private:
    struct Named {
        Object object;
        bool is_read = false;
    };

    [[noreturn]] void fail(std::string_view place, const std::string& message,
                           Verdict verdict = Verdict::invalid) const {
        constexpr size_t kContext = 60;
        const size_t at = place.data() - source_.data();
        const size_t start = at == 0 ? 0 : source_.rfind('\n', at - 1) + 1;
        const size_t from = std::max(start, at - std::min(at, kContext));
        std::string shown(source_.substr(from, std::min(source_.find('\n', at), at + kContext) - from));
        std::ranges::replace_if(
            shown, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
        throw Error(fmt::format("{}:{}:{}: {}\n    {}\n    {:>{}}", origin_,
                                std::ranges::count(source_.substr(0, at), '\n') + 1, at - start + 1, message, shown,
                                "^", at - from + 1),
                    verdict);
    }

    // What the builder refuses is blamed on this place.
    template <class Action>
    Object at(std::string_view place, const Action& action) const {
        try {
            return action();
        } catch (const Error& error) {
            fail(place, error.what(), error.verdict());
        }
    }

    void skip_blanks() {
        while (next_ < source_.size()) {
            const std::string_view rest = source_.substr(next_);
            if (rest[0] == '#') {
                next_ = std::min(source_.find('\n', next_), source_.size());
            } else if (rest.starts_with("\\\n")) {
                next_ += 2;
            } else if (rest[0] == '\n' && brackets_ > 0) {
                ++next_;
            } else if (const size_t blank = blank_length(rest); blank != 0) {
                next_ += blank;
            } else {
                return;
            }
        }
    }

    Token scan() {
        skip_blanks();
        const std::string_view rest = source_.substr(next_);
        const auto take = [&](Token::Kind kind, size_t length) {
            next_ += length;
            return Token{kind, rest.substr(0, length)};
        };
        if (rest.empty()) return take(Token::Kind::end, 0);
        if (rest[0] == '\n' || rest[0] == ';') return take(Token::Kind::separator, 1);
        const bool is_number = is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]));
        if (is_number || is_word_letter(rest[0])) {
            const auto goes_on = [&](size_t place) {
                const bool is_exponent_sign = (rest[place] == '-' || rest[place] == '+') &&
                                              (rest[place - 1] | 0x20) == 'e' && !rest.starts_with("0x");
                return is_word_letter(rest[place]) || (is_number && (rest[place] == '.' || is_exponent_sign));
            };
            size_t length = 1;
            while (length < rest.size() && goes_on(length)) ++length;
            return take(is_number ? Token::Kind::number : Token::Kind::name, length);
        }
        if (rest[0] == '\'' || rest[0] == '"') {
            const size_t end = std::find_if_not(rest.begin() + 1, rest.end(), is_word_letter) - rest.begin();
            if (end == rest.size() || rest[end] != rest[0])
                fail(rest, "a string holds one word, and ends with its quote");
            return take(Token::Kind::string, end + 1);
        }
        for (const std::string_view sign : {"...", "**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
            if (rest.starts_with(sign)) return take(Token::Kind::sign, sign.size());
        }
        if (rest[0] == '@') fail(rest, "a matrix product is not supported", Verdict::unsupported);
        if (const size_t bytes = std::countl_one(static_cast<unsigned char>(rest[0])); bytes != 0) {
            fail(rest, fmt::format("'{}' is not ASCII: type the plain letter or sign that it looks like",
                                   report::printable(rest.substr(0, bytes))));
        }
        if (std::string_view("+-*/%<>=&|^~()[],:.").find(rest[0]) == std::string_view::npos)
            fail(rest, "this character has no meaning here");
        brackets_ += rest[0] == '(' || rest[0] == '[' ? 1 : rest[0] == ')' || rest[0] == ']' ? -1 : 0;
        return take(Token::Kind::sign, 1);
    }

    std::string_view advance() {
        const std::string_view text = token_.text;
        token_ = scan();
        const bool ends = token_.kind == Token::Kind::separator || token_.kind == Token::Kind::end;
        spelled_.append(text).append(ends || token_.text.data() == text.data() + text.size() ? "" : " ");
        return text;
    }

    bool accept(std::string_view sign) {
        if (token_.text != sign) return false;
        advance();
        return true;
    }

    void expect(std::string_view sign) {
        if (!accept(sign)) fail(token_.text, fmt::format("'{}' is needed here", sign));
    }

    std::string_view name() {
        if (token_.kind != Token::Kind::name) fail(token_.text, "a name is needed here");
        return advance();
    }

    void statement() {
        Names targets{std::string(name())};
        while (accept(",")) targets.emplace_back(name());
        const std::string_view equals = token_.text;
        if (!accept("=")) fail(equals, "'=' is needed here: each statement is an assignment, as in z = x + y");
        std::vector<Object> items{expression()};
        while (accept(",")) items.push_back(expression());
        const Object object = items.size() == 1 ? items[0] : flat_list(equals, items);
        if (token_.kind != Token::Kind::separator && token_.kind != Token::Kind::end) {
            const bool is_logic = token_.text == "and" || token_.text == "or" || token_.text == "if";
            fail(token_.text, is_logic ? "tensors have & and | in place of and and or, and where() in place of if"
                                       : "the statement should end here");
        }
        if (targets.size() > 1 && (object.form != Form::list || object.items.size() != targets.size()))
            fail(equals, fmt::format("{} names need a list of as many items", targets.size()));
        for (size_t place = 0; place < targets.size(); ++place) {
            if (std::ranges::count(assigned_, targets[place]) == 0) assigned_.push_back(targets[place]);
            names_[targets[place]] = {targets.size() == 1 ? object : object.items[place]};
        }
    }

    Object operate(std::string_view sign, std::string_view function, const std::vector<Object>& operands) {
        return at(sign, [&] {
            Values values;
            for (const Object& operand : operands) values.push_back(operand.as_value());
            return Object::of(builder_.end_operator(builder_.call(function, values)));
        });
    }

    Object expression(int least = kComparison) {
        Object left = unary();
        for (bool has_compared = false;;) {
            const auto* const found = std::ranges::find(kOperators, token_.text, &Operator::sign);
            if (found == std::end(kOperators) || found->precedence < least) return left;
            if (found->precedence == kComparison && std::exchange(has_compared, true))
                fail(token_.text, "comparisons of tensors do not chain: write (a < b) & (b < c)");
            const std::string_view sign = advance();
            left = operate(sign, found->function, {left, expression(found->precedence + 1)});
        }
    }

    Object unary() {
        if (++depth_ > kMaxNesting) fail(token_.text, fmt::format("this is nested more than {} deep", kMaxNesting));
        const std::string_view sign = token_.text;
        Object result;
        if (accept("-") || accept("+") || accept("~")) {
            result = operate(sign, sign == "-" ? "negative" : sign == "+" ? "positive" : "invert", {unary()});
        } else {
            result = postfix();
            if (const std::string_view stars = token_.text; accept("**"))
                result = operate(stars, "power", {result, unary()});
        }
        --depth_;
        return result;
    }

    Object postfix() {
        Object object = atom();
        while (true) {
            const std::string_view place = token_.text;
            if (accept(".")) {
                const std::string_view member = name();
                object = token_.text == "(" ? call(member, {{"", object}})
                                            : at(member, [&] { return numpy_attribute(builder_, object, member); });
            } else if (accept("[")) {
                std::vector<Object> subscripts{subscript()};
                while (accept(",") && token_.text != "]") subscripts.push_back(subscript());
                expect("]");
                object = at(place, [&] { return numpy_subscript(builder_, object, subscripts); });
            } else {
                return object;
            }
        }
    }

    Object subscript() {
        if (accept("...")) return {.form = Form::ellipsis};
        const auto bound = [&] {
            return token_.text == ":" || token_.text == "," || token_.text == "]" ? Object{} : expression();
        };
        Object start = token_.text == ":" ? Object{} : expression();
        if (!accept(":")) return start;
        const Object stop = bound();
        return {.form = Form::slice, .items = {start, stop, accept(":") ? bound() : Object{}}};
    }

    bool is_at_keyword() {
        if (token_.kind != Token::Kind::name) return false;
        skip_blanks();
        return source_.substr(next_).starts_with('=') && !source_.substr(next_).starts_with("==");
    }

    Object call(std::string_view function, std::vector<Argument> arguments) {
        const bool is_method = !arguments.empty();
        expect("(");
        while (token_.text != ")") {
            std::string keyword;
            if (is_at_keyword()) {
                keyword = advance();
                expect("=");
            }
            arguments.push_back({keyword, expression()});
            if (!accept(",")) break;
        }
        expect(")");
        return at(function, [&] { return numpy_call(builder_, std::string(function), arguments, is_method); });
    }

    Object number() {
        const std::string_view place = advance();
        const std::string text(place);
        const char* const end = text.data() + text.size();
        const bool is_hex = text.starts_with("0x");
        int64_t whole = 0;
        const auto [stop, problem] = std::from_chars(text.data() + (is_hex ? 2 : 0), end, whole, is_hex ? 16 : 10);
        if (stop == end && problem == std::errc{}) return Object::of(Size(whole));
        double real = 0;
        const auto [real_stop, real_problem] = std::from_chars(text.data(), end, real);
        if (stop == end || real_stop != end || real_problem != std::errc{})
            fail(place, "this is not a number of 64 bits");
        return Object::of(real);
    }

    // Lists of lists could grow without bound, and nothing takes them.
    Object flat_list(std::string_view place, const std::vector<Object>& items) const {
        if (std::ranges::count(items, Form::list, &Object::form) != 0) fail(place, "a list cannot hold a list");
        return Object::list_of(items);
    }

    Object list(std::string_view closing) {
        std::vector<Object> items;
        bool is_list = closing == "]";
        const std::string_view place = token_.text;
        while (token_.text != closing) {
            items.push_back(expression());
            if (!accept(",")) break;
            is_list = true;
        }
        expect(closing);
        return !is_list && items.size() == 1 ? items[0] : flat_list(place, items);
    }

    Object atom() {
        if (token_.kind == Token::Kind::number) return number();
        if (token_.kind == Token::Kind::string) {
            const std::string_view text = advance();
            return {.form = Form::word, .word = std::string(text.substr(1, text.size() - 2))};
        }
        if (accept("(")) return list(")");
        if (accept("[")) return list("]");
        if (token_.kind != Token::Kind::name) fail(token_.text, "a value is needed here");
        std::string_view word = advance();
        const bool is_module = (word == "np" || word == "numpy") && !names_.contains(word) && accept(".");
        if (is_module) word = name();
        if (word == "not") fail(word, "tensors have ~ in place of not");
        if (token_.text == "(") return call(word, {});
        if (const auto known = names_.find(word); known != names_.end() && !is_module) {
            known->second.is_read = true;
            return known->second.object;
        }
        if (std::optional<Object> constant = numpy_constant(word)) return *constant;
        fail(word, fmt::format("{0} is not defined: assign it first, or give it with --in {0}=...", word));
    }

    Builder& builder_;
    std::string_view source_;
    const std::string& origin_;
    std::map<std::string, Named, std::less<>> names_;
    Names assigned_;
    Token token_{};
    std::string spelled_;
    size_t next_ = 0;
    size_t depth_ = 0;
    int brackets_ = 0;
};

}  // namespace

Parsed parse(Builder& builder, std::string_view source, const std::string& origin, const Names& wanted) {
    if (source.size() > kMaxSourceBytes) throw Error(fmt::format("{} has more than {} bytes", origin, kMaxSourceBytes));
    const std::string text = plain_text(std::string(source));
    return Parser(builder, text, origin).parse(wanted);
}

}  // namespace ascrig::fuse
