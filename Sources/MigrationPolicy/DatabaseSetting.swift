import Wording

/// A policy's `database`, as written. It may hold a password, so no error or description repeats it.
package struct DatabaseSetting: Equatable, Sendable, CustomStringConvertible {
  private var text: Located<String>
  /// The policy file's folder with its closing slash; empty for the working directory.
  private var folder: String

  /// A relative path in `text` starts at the folder of the file that `location` names.
  package init(_ text: String, at location: SourceLocation? = nil) {
    self.text = Located(text, at: location)
    let file = location?.file.utf8 ?? "".utf8
    folder = file.lastIndex(of: UInt8(ascii: "/")).map { String(decoding: file[...$0], as: UTF8.self) } ?? ""
  }

  package var description: String { "the policy's database" }

  /// The path or URL to open. Variables are read only now, so `--database` works where they are not set.
  package func resolve(environment: [String: String]) throws(PolicyError) -> String {
    let target = try expanded(in: environment)
    if target.isPostgresLocation { return target }
    guard !target.looksLikeConnectionString else {
      throw PolicyError(
        "`database` is neither a file's path nor a Postgres URL",
        hint: "write the path of a SQLite file, or a URL that starts with postgres://", at: text.location)
    }
    if target.hasPrefix("~/") { return try value(of: "HOME", in: environment) + target.dropFirst() }
    return target.hasPrefix("/") ? target : folder + target
  }

  private func expanded(in environment: [String: String]) throws(PolicyError) -> String {
    var result = ""
    var rest = text.value[...]
    while let opening = rest.firstRange(of: "${") {
      result += rest[..<opening.lowerBound]
      let name = rest[opening.upperBound...].prefix { $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "_") }
      rest = rest[name.endIndex...]
      guard !name.isEmpty, rest.popFirst() == "}" else {
        throw PolicyError(
          "`database` has a `${` that does not start a variable",
          hint: "write ${NAME}, with letters, digits and _ only; in a URL, a plain $ is %24", at: text.location)
      }
      result += try value(of: String(name), in: environment)
    }
    return result + rest
  }

  /// Empty counts as unset: CI systems pass a missing secret that way, and the rest could name another database.
  private func value(of variable: String, in environment: [String: String]) throws(PolicyError) -> String {
    if let value = environment[variable], !value.isEmpty { return value }
    throw PolicyError(
      "`database` needs the variable \(variable), which is \(environment[variable] == nil ? "not set" : "empty")",
      hint: "set \(variable), or pass \(option: .database)", at: text.location)
  }
}
