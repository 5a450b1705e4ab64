import FieldCrypto
import Wording

extension SchemaEdit {
  package struct Fence: Equatable, Codable, Sendable {
    package enum Barred: Equatable, Codable, Sendable {
      case anyValue, anyButEmpty
      case text(start: String, inside: String)
    }

    package var column: String
    package var barred: Barred

    package init(_ column: String, against barred: Barred) {
      self.column = column
      self.barred = barred
    }
  }

  /// Triggers that refuse new plaintext, and any value without its blind index.
  package struct Guard: Equatable, Codable, Sendable {
    /// Columns that hold ciphertext in every row.
    package var columns: [String] = []
    /// Columns that are encrypted in some rows only, so that only the old value tells.
    package var conditionalColumns: [String] = []
    /// How ciphertext starts, for the columns that do not hold envelopes.
    package var prefixes: [String: String] = [:]
    /// By column, the column of its blind index. Nil in a guard of format 1, which let new rows in.
    package var indexes: [String: String]? = [:]
    /// Columns that may hold the empty string.
    package var emptyColumns: [String]? = []
    /// The plaintext beside twins, which `finalize` has emptied.
    package var emptiedColumns: [String]? = []
    /// What is kept out while a pass shows, with no lock, that there is none of it.
    package var fences: [Fence]?

    package init() {}

    package var isStrict: Bool { indexes != nil }

    package var watchedColumns: [String] {
      (columns + conditionalColumns + sortedIndexes.map(\.key) + (emptiedColumns ?? []) + (fences ?? []).map(\.column))
        .uniqued()
    }

    private var sortedIndexes: [(key: String, value: String)] { (indexes ?? [:]).sorted { $0.key < $1.key } }

    /// What both refuse.
    package func intersection(_ other: Guard) -> Guard {
      var both = self
      both.columns = columns.filter { other.columns.contains($0) && prefixes[$0] == other.prefixes[$0] }
      both.conditionalColumns = (columns + conditionalColumns).filter {
        !both.columns.contains($0) && prefixes[$0] == other.prefixes[$0]
          && (other.columns + other.conditionalColumns).contains($0)
      }
      both.prefixes = prefixes.filter { (both.columns + both.conditionalColumns).contains($0.key) }
      both.indexes = indexes?.filter { other.indexes?[$0.key] == $0.value }
      both.emptiedColumns = emptiedColumns?.filter { other.emptiedColumns?.contains($0) == true }
      both.emptyColumns = both.watchedColumns.filter {
        ((emptyColumns ?? []) + (other.emptyColumns ?? [])).contains($0)
      }
      return both
    }
  }
}

extension SchemaEdit.Guard {
  private static let indexLength = 64

  /// A condition on NEW and OLD under which a write is refused.
  package struct Refusal {
    package var condition: String
    /// The rest of a sentence that starts with the table's name and a dot.
    package var reason: String
  }

  /// How a dialect tests a value.
  package struct Tests {
    /// Whether a value starts with the first text, and holds the second.
    let matches: (_ value: String, _ start: String, _ inside: String) -> String
    /// The operator for "differs, even if one side is NULL".
    let differs: String

    package init(differs: String, matches: @escaping (String, String, String) -> String) {
      self.differs = differs
      self.matches = matches
    }
  }

  /// An UPDATE may leave a value as it is, so that a row which a run could not encrypt can still be mended.
  package func refusals(ofUpdate isUpdate: Bool, using tests: Tests) -> [Refusal] {
    func changes(_ names: String...) -> [String] {
      let comparisons = names.map(SQLText.quote).map { "NEW.\($0) \(tests.differs) OLD.\($0)" }
      return isUpdate ? ["(\(comparisons.joined(separator: " OR ")))"] : []
    }
    func refusal(_ reason: String, when parts: [String]) -> Refusal {
      Refusal(condition: "(\(parts.joined(separator: " AND ")))", reason: reason)
    }
    let plaintext = (columns + (isUpdate ? conditionalColumns : [])).map { column in
      let wasSealed = columns.contains(column) ? [] : [isSealed(column, in: "OLD", tests)]
      return refusal(
        "\(column) is encrypted, and takes no plaintext",
        when: [hasValue(column), "NOT \(isSealed(column, in: "NEW", tests))"] + changes(column) + wasSealed)
    }
    let unindexed = sortedIndexes.map { column, index in
      refusal(
        "\(column) takes no value without its blind index in \(index)",
        when: [hasValue(column), "coalesce(length(NEW.\(SQLText.quote(index))), 0) <> \(Self.indexLength)"]
          + changes(column, index))
    }
    let refilled = (emptiedColumns ?? []).map { column in
      let wasEmpty = isUpdate ? ["OLD.\(SQLText.quote(column)) IS NULL"] : []
      return refusal("\(column) has moved to its twin, and takes no plaintext", when: [hasValue(column)] + wasEmpty)
    }
    let fenced = (fences ?? []).map { fence in
      let value = "NEW.\(SQLText.quote(fence.column))"
      let isBarred =
        switch fence.barred {
        case .anyValue: "\(value) IS NOT NULL"
        case .anyButEmpty: "length(\(value)) > 0"
        case .text(let start, let inside): tests.matches(value, start, inside)
        }
      return refusal("\(fence.column) is being changed", when: [isBarred] + changes(fence.column))
    }
    return plaintext + unindexed + refilled + fenced
  }

  /// A condition that every stored row meets which it would have refused. A few others may meet it too.
  package var mayHaveRefused: String {
    let plaintext = columns.map { column in
      let start = prefixes[column] ?? EnvelopeFormat.prefix
      return
        "(\(hasValue(column, in: nil)) AND substr(CAST(\(SQLText.quote(column)) AS text), 1, \(start.count)) <> \(SQLText.literal(start)))"
    }
    let unindexed = sortedIndexes.map { "(\(hasValue($0, in: nil)) AND \(SQLText.quote($1)) IS NULL)" }
    return (plaintext + unindexed + ["1 = 0"]).joined(separator: " OR ")
  }

  private func hasValue(_ column: String, in row: String? = "NEW") -> String {
    let value = (row.map { $0 + "." } ?? "") + SQLText.quote(column)
    return emptyColumns?.contains(column) == true ? "length(\(value)) > 0" : "\(value) IS NOT NULL"
  }

  /// An application may write an envelope's members in any order, and with any spaces between them.
  private func isSealed(_ column: String, in row: String, _ tests: Tests) -> String {
    let value = "\(row).\(SQLText.quote(column))"
    if let prefix = prefixes[column] { return tests.matches(value, prefix, "") }
    let members = ["\"\(EnvelopeFormat.marker)", "\"ct\"", "\"tag\""].map { tests.matches(value, "{", $0) }
    return "(\(members.joined(separator: " AND ")))"
  }
}
