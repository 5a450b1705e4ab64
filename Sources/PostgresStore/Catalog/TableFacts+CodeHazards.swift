import StoreAPI
import Wording

// Code in the database that a change of the table breaks, with no error until it is next called. Views and rules are
// safe from an added column: Postgres expands their `*` when they are created.
extension TableFacts {
  var codeHazards: [Hazard] { wholeRowReaders + narrowResults }

  private var wholeRowReaders: [Hazard] {
    routines.filter { copiesWholeRows($0) || listsColumnsOfRow($0) }.map { routine in
      let triggers = routine.triggers.map { " (trigger \($0.joined(separator: ", ")))" } ?? ""
      return .wholeRowReader("the \(routine.description)\(triggers)")
    }
  }

  private func copiesWholeRows(_ routine: Routine) -> Bool {
    let tables = [table.name.name] + (routine.transitionTables ?? [])
    // A trigger hands its row to EXECUTE as the first parameter.
    let given = (routine.triggers == nil ? [] : ["old", "new", "$1"]) + (routine.rowParameters ?? [])
    let variables = reader.rowVariables(in: SQLText.tokens(of: routine.source), given: given)
    let fixed = routine.statements.filter(\.needsFixedWidth) + (routine.resultTypes == nil ? [] : routine.results)
    return fixed.contains { $0.expands(tables, orRowsIn: variables) }
      || routine.statements.contains { $0.castsRow(in: variables) }
  }

  /// It has to return the added column too, and only a `*` would.
  private func listsColumnsOfRow(_ routine: Routine) -> Bool {
    guard routine.returnsRow else { return false }
    return routine.source.isEmpty || routine.results.contains { !$0.spells("*") && $0.spells(",") }
  }

  /// RETURN QUERY does not convert a column to its declared type, as RETURN and a function in SQL do.
  private var narrowResults: [Hazard] {
    routines.filter { $0.isProcedural && $0.resultTypes != nil }.flatMap { routine -> [Hazard] in
      let results = routine.results
      let names = routine.names
      guard !results.isEmpty, names.contains(table.name.name) else { return [] }
      let returnsAll = results.contains { $0.expands([table.name.name]) }
      return attributes.filter { attribute in
        !attribute.column.holdsAnyText && (returnsAll || names.contains(attribute.name))
          && [attribute.base, attribute.declared].contains { routine.resultTypes?.contains($0) == true }
      }.map {
        Hazard.warning(
          .dependentObject, $0.name, .asText,
          "must become text, which breaks the \(routine.description) if that returns it as \($0.declared)",
          remedy: "declare that column of its result as text, and cast \($0.name) to text in its RETURN QUERY")
      }
    }
  }
}
