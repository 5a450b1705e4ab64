import Wording

// What code in the database makes of ciphertext, worded once for both dialects. Each `object` is a noun phrase, such
// as "the trigger tidy on people".
extension Hazard {
  package static func trigger(_ object: String, uses: ColumnUses, removal: String) -> [Hazard] {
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
    }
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

  /// Ciphertext in a view's columns is plain to see. The rows that it wrongly gives or leaves out are not.
  package static func filteringView(_ object: String, uses: ColumnUses, removal: String) -> [Hazard] {
    uses.all.filter { $0.use == .filter }.map {
      blocker(
        .dependentObject, $0.column, .inPlaceOrEmptied,
        "decides which rows are in \(object), which gives the wrong ones without the plaintext", remedy: Advice(removal)
      ).sparing(.begunFields)
    }
  }

  private static func onceEmptied(_ code: Finding.Code, _ column: String, testedBy object: String, removal: String)
    -> Hazard
  {
    var hazard = blocker(
      code, column, .inPlaceOrEmptied, "is tested by \(object), which would find it NULL in every row",
      remedy: Advice(removal))
    hazard.isHarmlessInPlace = true
    return hazard.sparing(.begunFields)
  }
}
