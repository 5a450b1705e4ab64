/// A remedy or a hint. It names operations and options as values, which each front end spells in its own way.
///
///     let remedy: Advice = "to decrypt it: \(command: .rollback, .table(name))"
package struct Advice: Equatable, Sendable {
  fileprivate enum Part: Equatable {
    case text(String)
    case command(Operation, [Option])
    case option(Option)
    case either(forOperator: Advice, forProgrammer: String)
  }

  private var parts: [Part] = []

  package init(_ text: String) {
    append(.text(text))
  }

  /// Where the way to do a thing differs by more than its spelling, as that of giving a key does.
  package init(forOperator advice: Advice, forProgrammer text: String) {
    parts = [.either(forOperator: advice, forProgrammer: text)]
  }

  /// To follow "repeat it, with".
  package static let sameOptions = Advice(forOperator: "its flags", forProgrammer: "the same options")

  package var isEmpty: Bool { parts.isEmpty }

  package static func + (left: Advice, right: Advice) -> Advice { "\(left)\(right)" }

  package func text(in phrasing: some Phrasing) -> String {
    parts.map { part in
      switch part {
      case .text(let text): text
      case .command(let operation, let options): phrasing.spell(operation, with: options)
      case .option(let option): phrasing.spell(option)
      case .either(let advice, let text): phrasing.isForOperator ? advice.text(in: phrasing) : text
      }
    }.joined()
  }

  private mutating func append(_ part: Part) {
    if part != .text("") { parts.append(part) }
  }
}

extension Advice: ExpressibleByStringInterpolation {
  package struct StringInterpolation: StringInterpolationProtocol {
    fileprivate var advice = Advice("" as String)

    package init(literalCapacity: Int, interpolationCount: Int) {}

    package mutating func appendLiteral(_ text: String) { advice.append(.text(text)) }

    package mutating func appendInterpolation(_ value: some CustomStringConvertible) {
      appendLiteral(value.description)
    }

    package mutating func appendInterpolation(_ other: Advice) { advice.parts += other.parts }

    package mutating func appendInterpolation(command operation: Operation, _ options: Option...) {
      advice.append(.command(operation, options))
    }

    package mutating func appendInterpolation(option: Option) { advice.append(.option(option)) }
  }

  package init(stringLiteral text: String) { self.init(text) }

  package init(stringInterpolation: StringInterpolation) { self = stringInterpolation.advice }
}

extension Advice: Encodable {
  /// Under which an encoder's `userInfo` has the phrasing.
  package static let phrasingKey = CodingUserInfoKey(rawValue: "phrasing")

  package func encode(to encoder: any Encoder) throws {
    let phrasing = Self.phrasingKey.flatMap { encoder.userInfo[$0] as? any Phrasing } ?? LibraryPhrasing()
    try text(in: phrasing).encode(to: encoder)
  }
}

extension Sequence<Advice> {
  package func joined(separator: String) -> Advice {
    reduce("") { $0.isEmpty ? $1 : "\($0)\(separator)\($1)" }
  }
}

extension DefaultStringInterpolation {
  @available(*, deprecated, message: "advice has to be spelled, with text(in:)")
  package mutating func appendInterpolation(_ advice: Advice) { appendLiteral(advice.text(in: LibraryPhrasing())) }
}
