/// How a front end spells what advice names.
package protocol Phrasing: Sendable {
  /// Whether its reader is at a terminal, and not writing a program.
  var isForOperator: Bool { get }

  func spell(_ operation: Operation, with options: [Option]) -> String
  func spell(_ option: Option) -> String
}

/// For an application's log: plain words, and no flags.
package struct LibraryPhrasing: Phrasing {
  package let isForOperator = false

  package init() {}

  package func spell(_ operation: Operation, with options: [Option]) -> String {
    options.isEmpty ? operation.rawValue : "\(operation.rawValue) (\(options.map(words).joined(separator: ", ")))"
  }

  package func spell(_ option: Option) -> String { "the option “\(words(for: option))”" }

  private func words(for option: Option) -> String { option.value.map { "\(option.name): \($0)" } ?? option.name }
}
