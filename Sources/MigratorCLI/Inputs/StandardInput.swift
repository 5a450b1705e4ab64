import MigrationEngine
import Wording

enum StandardInput {
  private static let lineLimit = 1_000_000

  static var isTerminal: Bool { isatty(STDIN_FILENO) == 1 }

  /// The bytes of the only line, without its LF or CRLF.
  static func line() throws(MigrationError) -> [UInt8] {
    let hint = "give it one value on one line"
    var line: [UInt8] = []
    var next = nextByte()
    guard next != nil else { throw MigrationError(.usage, "standard input is empty or unreadable", hint: Advice(hint)) }
    while let byte = next, byte != UInt8(ascii: "\n") {
      guard line.count < lineLimit else {
        throw MigrationError(
          .usage, "the line on standard input is longer than \(lineLimit.byteSize)", hint: Advice(hint))
      }
      line.append(byte)
      next = nextByte()
    }
    if line.starts(with: [0xFF, 0xFE]) || line.starts(with: [0xFE, 0xFF]) {
      throw MigrationError(.usage, "standard input is UTF-16", hint: "give the value as UTF-8")
    }
    if next != nil, !isTerminal, nextByte() != nil {
      throw MigrationError(.usage, "standard input has more than one line", hint: Advice(hint))
    }
    if next != nil, line.last == UInt8(ascii: "\r") { line.removeLast() }
    return Array(line[...].withoutByteOrderMark)
  }

  private static func nextByte() -> UInt8? { UInt8(exactly: getchar()) }
}
