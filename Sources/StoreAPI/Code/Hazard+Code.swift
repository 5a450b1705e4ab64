import Wording

// What code in the database makes of ciphertext, worded once for both dialects. Each `object` is a noun phrase, such
// as "the trigger tidy on people".
extension Hazard {
  package static func trigger(_ object: String, on owner: TableName, uses: ColumnUses, removal: String) -> [Hazard] {
    uses.all.map { column, use in
      switch use {
      case .write:
        blocker(
          .triggerWritesField, column, .always,
          "is assigned by \(object), which would ruin its ciphertext or write plaintext over it",
          remedy: Advice(removal)
        ).sparing(.fieldsNotHarmedFurther)
      case .read, .filter:
        blocker(
          .triggerReadsField, column, .inPlaceOrEmptied,
          "is read by \(object), which gives wrong results without the plaintext", remedy: Advice(removal)
        ).sparing(.begunFields)
      case .test: onceEmptied(.triggerReadsField, column, testedBy: object, removal: removal)
      case .copy:
        warning(
          .triggerReadsField, column, .emptied, "is copied by \(object), which will copy NULL after `finalize`",
          remedy: "have it copy the twin")
      }
    } + uses.fills.map { filled($0, by: object, on: owner, removal: removal) }
  }

  /// For a condition that decides who is given which rows.
  package static func rowFilter(_ code: Finding.Code, _ object: String, uses: ColumnUses, removal: String) -> [Hazard] {
    uses.all.map { column, use in
      if use <= .test { return onceEmptied(code, column, testedBy: object, removal: removal) }
      return blocker(
        code, column, .inPlaceOrEmptied,
        "is read by \(object), which lets the wrong rows through without the plaintext", remedy: Advice(removal)
      ).sparing(.fieldsNotHarmedFurther)
    }
  }

  /// For a view or a function. Ciphertext in what it gives is plain to see, and the rows that it wrongly gives or leaves
  /// out are not.
  package static func query(_ object: String, uses: ColumnUses, removal: String) -> [Hazard] {
    func blocked(_ column: String, _ predicate: String) -> [Hazard] {
      [blocker(.dependentObject, column, .inPlaceOrEmptied, predicate, remedy: Advice(removal)).sparing(.begunFields)]
    }
    return uses.all.flatMap { column, use -> [Hazard] in
      switch use {
      case .write:
        return blocked(column, "is assigned by \(object), which would write plaintext over its ciphertext")
      case .filter:
        return blocked(column, "decides which rows are in \(object), which gives the wrong ones without the plaintext")
      case .read:
        return [
          warning(
            .computesByField, column, .inPlace, "is computed or sorted by in \(object), whose results will be wrong",
            remedy: "do that in the application; then \(removal)"),
          onceEmptied(.dependentObject, column, testedBy: object, removal: removal),
        ]
      case .test, .copy: return []
      }
    }
  }

  private static func filled(_ fill: ColumnUses.Fill, by object: String, on owner: TableName, removal: String) -> Hazard
  {
    var hazard = blocker(
      .triggerFillsField, fill.column, .inPlaceOrEmptied,
      "is filled by \(object), which would put plaintext in its new rows",
      remedy: Advice(removal))
    hazard.source = Source(table: owner, column: fill.source)
    return hazard.sparing(.begunFields)
  }

  private static func onceEmptied(_ code: Finding.Code, _ column: String, testedBy object: String, removal: String)
    -> Hazard
  {
    var hazard = blocker(
      code, column, .inPlaceOrEmptied, "is used by \(object), which would find it NULL in every row",
      remedy: Advice(removal))
    hazard.isHarmlessInPlace = true
    return hazard.sparing(.begunFields)
  }
}
