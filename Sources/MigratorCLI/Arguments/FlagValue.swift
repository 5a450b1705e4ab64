import FieldCrypto
import MigrationEngine
import Wording

/// What was typed after a flag. No error repeats it, since it may be a key or a URL in the wrong place.
struct FlagValue {
  static let largestCount = 1_000_000_000
  private static let longestHours = 8760
  private static let units: [Character: Double] = ["s": 1, "m": 60, "h": 3600]

  let flag: String
  let text: String

  func integer(in range: ClosedRange<Int>) throws(MigrationError) -> Int {
    guard let number = Int(text), range.contains(number) else {
      throw refusal("a whole number from \(range.lowerBound) to \(range.upperBound)")
    }
    return number
  }

  func rate() throws(MigrationError) -> Double {
    guard let rate = Self.decimal(text[...]), (0.001...Double(Self.largestCount)).contains(rate) else {
      throw refusal("a number from 0.001 to \(Self.largestCount)")
    }
    return rate
  }

  func seconds(allowsZero: Bool) throws(MigrationError) -> Double {
    let unit = text.last.flatMap { Self.units[$0] }
    guard let seconds = Self.decimal(text.dropLast(unit == nil ? 0 : 1)).map({ $0 * (unit ?? 1) }),
      seconds > 0 || allowsZero, seconds <= Double(Self.longestHours * 3600)
    else {
      throw refusal(
        "a time \(allowsZero ? "from 0" : "above 0 and up") to \(Self.longestHours)h",
        hint: "write seconds, or a number with s, m or h: 90, 90s, 15m, 1.5h")
    }
    return seconds
  }

  func choice<Choice: CaseIterable & RawRepresentable<String>>() throws(MigrationError) -> Choice {
    if let choice = Choice(rawValue: text) { return choice }
    let names = Choice.allCases.map(\.rawValue)
    throw refusal(names.joined(separator: " or "), hint: Spelling.hint(for: text, among: names))
  }

  /// A path or a table's name. Later errors do repeat those, so a URL or a key is turned away here.
  func name() throws(MigrationError) -> String {
    guard !text.looksLikeConnectionString else {
      throw refusal("a name or a path, not a URL", hint: "a database's URL goes after --database")
    }
    return try location()
  }

  /// A path or a URL.
  func location() throws(MigrationError) -> String {
    // Unpadded base64 is let through: any path of 43 letters and slashes would pass for it.
    let hasKeyShape = text.hasSuffix("=") || text.allSatisfy(\.isHexDigit)
    if hasKeyShape, (try? EncryptionKey(parsing: text.utf8)) != nil, !FileManager.default.fileExists(atPath: text) {
      throw .keyOnCommandLine("\(flag) was given what looks like a key")
    }
    return text
  }

  /// Digits and a point only: `Double` would also read nan, inf, signs and hexadecimal.
  private static func decimal(_ text: Substring) -> Double? {
    text.allSatisfy { $0 == "." || ($0.isASCII && $0.isNumber) } ? Double(text) : nil
  }

  private func refusal(_ expected: String, hint: Advice? = nil) -> MigrationError {
    MigrationError(.usage, "\(flag) takes \(expected)", hint: hint)
  }
}

extension MigrationError {
  static func keyOnCommandLine(_ cause: String) -> MigrationError {
    MigrationError(
      .usage, "\(cause): keys never go on a command line, where other users and the shell's history can see them",
      hint: "put the key in a file for --key-file, or in \(KeySource.variableName)")
  }
}
