import StoreAPI
import Wording

// What needs a column's values to stay as they are.
extension TableFacts {
  var columnHazards: [Hazard] {
    Array([keyColumns, partitionKeys, constrained, generated, searchVectors, defaults, hiddenNotNulls].joined())
      + moneyArrays
  }

  private var partitionKeys: [Hazard] {
    (relation.partitionKeys ?? []).flatMap { table.columns(readBy: $0) }.uniqued().map {
      .blocker(
        .partitionKey, $0, .inPlaceOrEmptied, "decides which partition a row is in",
        remedy: "partition the table by another column")
    }
  }

  private var constrained: [Hazard] {
    constraints.flatMap { constraint -> [Hazard] in
      guard constraint.kind != .foreignKey else {
        return (constraint.columns ?? []).map { .foreignKey($0, named: constraint.name, removal: constraint.removal) }
      }
      if constraint.check(in: table) != nil { return [] }
      let read = table.columns(readBy: constraint.definition, valuesOnly: true)
      let label = "the constraint \(constraint.name)"
      return table.columns(readBy: constraint.definition).map {
        read.contains($0)
          ? .check($0, named: label, removal: constraint.removal)
          : .mayRefuseNull($0, because: label, removal: constraint.removal)
      }
    }
  }

  private var moneyArrays: [Hazard] {
    attributes.filter { $0.element == "money" && $0.moneyShape != .money2 }.map {
      let column = SQLText.quote($0.name)
      return Hazard.blocker(
        .lossyFormat, $0.name, .always, "is an array of money, whose amounts would be sealed as dollars and cents",
        remedy: "ALTER TABLE \(name) ALTER COLUMN \(column) TYPE numeric[] USING \(column)::numeric[]"
      ).sparing(.begunFields)
    }
  }

  private var hiddenNotNulls: [Hazard] {
    attributes.filter(\.mayRefuseNull).map {
      .mayRefuseNull($0.name, because: "its domain or a partition", removal: "drop that NOT NULL")
    }
  }

  /// An UPDATE checks the whole row, even against a constraint that was added NOT VALID.
  var unprovenChecks: [Suspicion] {
    constraints.compactMap { constraint in
      constraint.unprovenCheck.map {
        Suspicion(
          where: "NOT \(SQLText.enclose($0))",
          .blocker(
            .checkConstraint, nil, .always, "has rows that break \(constraint.name), and so cannot be updated",
            remedy: "change those rows, or: \(constraint.removal)"))
      }
    }
  }

  private var generated: [Hazard] {
    attributes.filter { $0.isGenerated || $0.isIdentity }.flatMap { attribute in
      let release =
        "ALTER TABLE \(name) ALTER COLUMN \(SQLText.quote(attribute.name)) DROP \(attribute.isIdentity ? "IDENTITY" : "EXPRESSION")"
      return [.generated(attribute.name, release: release)]
        + table.columns(readBy: attribute.expression ?? "").map {
          Hazard.generationSource($0, of: attribute.name, release: release)
        }
    }
  }

  /// A trigger that names both a tsvector and a column is taken to fill the one from the other.
  private var searchVectors: [Hazard] {
    attributes.filter { $0.base == "tsvector" && !$0.isGenerated }.flatMap { vector -> [Hazard] in
      let removal = "ALTER TABLE \(name) DROP COLUMN \(SQLText.quote(vector.name))"
      let feeders = reactions.map { Set(SQLText.tokens(of: $0.source).flatMap { [$0.text, SQLText.folded($0.text)] }) }
        .filter { $0.contains(vector.name) }
      guard !feeders.isEmpty else {
        return [
          .warning(
            .fullTextIndex, nil, .always, "has the tsvector column \(vector.name), which may keep a field's words",
            remedy: "if it does: \(removal)")
        ]
      }
      return attributes.filter { column in column.name != vector.name && feeders.contains { $0.contains(column.name) } }
        .map { .fullText($0.name, in: vector.name, removal: "drop the trigger that fills it, and: \(removal)") }
    }
  }

  /// The application may fill a tsvector itself. It does so from a column if most of a sample of rows have all that
  /// column's words in it, under some language's stemming.
  var filledSearchVectors: [Suspicion] {
    attributes.filter { $0.base == "tsvector" && !$0.isGenerated }.flatMap { vector in
      table.columns.filter(\.type.isText).map { column in
        let words = SQLText.quote(vector.name)
        let text = SQLText.quote(column.name)
        let isMostlyHeld = """
          (SELECT avg((EXISTS (
             SELECT FROM pg_ts_config c, tsvector_to_array(to_tsvector(c.oid::regconfig, sample.text)) AS stems
             WHERE cardinality(stems) > 0 AND stems <@ tsvector_to_array(sample.words)))::int) > 0.5
           FROM (SELECT \(words) AS words, \(text)::text AS text FROM \(name)
             WHERE length(\(words)) > 0 AND octet_length(\(text)::text) BETWEEN 3 AND 20000 LIMIT 50) AS sample)
          """
        return Suspicion(
          where: isMostlyHeld,
          .wordsKept(of: column.name, in: vector.name, removal: "ALTER TABLE \(name) DROP COLUMN \(words)"))
      }
    }
  }

  private var defaults: [Hazard] {
    attributes.filter { !$0.isGenerated && ($0.expression ?? $0.domainDefault)?.hasPrefix("NULL") == false }
      .map { .plaintextDefault($0.name) }
  }
}
