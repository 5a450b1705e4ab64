import Foundation
import MigrationPolicy
import PolicyYAML
import Testing
import Wording

let repository = URL(filePath: #filePath).appending(path: "../../..").standardized

extension Policy {
  init(text: String, file: String = "p.yaml") throws(PolicyError) {
    try self.init(yaml: Array(text.utf8), file: file)
  }

  /// A policy of one table, whose settings start on line 4, column 5.
  static func text(table settings: String) -> String {
    "version: 1\ntables:\n  t:\n    " + settings.replacing("\n", with: "\n    ") + "\n"
  }
}

func table(_ settings: String) throws -> TablePolicy {
  try #require(Policy(text: Policy.text(table: settings)).tables.first)
}

/// The error and its hint on one line, or "accepted".
func refusal(_ body: () throws -> Any) -> String {
  do {
    _ = try body()
    return "accepted"
  } catch {
    return "\(error) | \((error as? PolicyError)?.hint?.text(in: LibraryPhrasing()) ?? "no hint")"
  }
}

func expectRefusal(
  of text: String, at place: String, saying words: String, sourceLocation: Testing.SourceLocation = #_sourceLocation
) {
  let report = refusal { try Policy(text: text) }
  #expect(report.hasPrefix("p.yaml:\(place): ") && report.contains(words), "\(report)", sourceLocation: sourceLocation)
}
