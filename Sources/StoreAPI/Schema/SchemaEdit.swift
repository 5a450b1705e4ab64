import FieldCrypto

/// One thing that we do to an application's schema, said in no dialect. It is stored in the state, and its SQL is
/// made anew each time, because the views and names around it may have changed since.
package struct SchemaEdit: Equatable, Codable, Sendable {
  /// In the order in which they are applied.
  package enum Kind: String, CaseIterable, Codable, Sendable {
    case dropCheck, widen, allowNull, versionColumn, textColumn, index, `guard`
  }

  package struct Index: Equatable, Codable, Sendable {
    package var terms: [String]
    package var isUnique: Bool
    package var predicate: String?

    package init(terms: [String], isUnique: Bool, predicate: String? = nil) {
      self.terms = terms
      self.isUnique = isUnique
      self.predicate = predicate
    }
  }

  /// A CHECK that was set aside.
  package struct Check: Equatable, Codable, Sendable {
    package var definition: String
    package var comment: String?

    package init(definition: String, comment: String?) {
      self.definition = definition
      self.comment = comment
    }
  }

  /// An object that was re-created around a change of type, as the catalog printed it before and after.
  package struct Redefinition: Equatable, Codable, Sendable {
    package var object: String
    package var before: String
    package var after: String
    /// True for an object, such as a view, that changes of other columns and tables may re-create too.
    package var isShared: Bool?

    package init(object: String, before: String, after: String, isShared: Bool?) {
      self.object = object
      self.before = before
      self.after = after
      self.isShared = isShared
    }
  }

  package var kind: Kind
  /// The column, index or constraint.
  package var name: String
  /// The fields that it serves; it is undone with any of them. With none, it is undone with the table's last field.
  /// For a CHECK, the columns that it names: it comes back once none of them is a field.
  package var fields: [String] = []
  /// What a widened column was.
  package var type: ColumnType?
  /// True if the column is added for, or widened to, bytes and not text.
  package var isBinary: Bool?
  package var index: Index?
  package var trigger: Guard?
  package var check: Check?
  /// For a new column: whoever may use one of these columns alone may use it too.
  package var grantsOf: [String]?
  /// The migration that made it, if that converts a field which an earlier one has encrypted.
  package var conversion: Int?
  package var redefinitions: [Redefinition]?
  /// What has yet to be built or validated, now that the lock is gone.
  package var followUp: [String]?
  /// The name of a NOT NULL that was dropped, where such constraints have names.
  package var constraintName: String?
  /// Its comment, and as `definition` the words after the column, such as NO INHERIT.
  package var constraintDetails: Check?
  package var isUndo = false

  package init(
    kind: Kind, name: String, fields: [String] = [], type: ColumnType? = nil, isBinary: Bool? = nil,
    index: Index? = nil, trigger: Guard? = nil
  ) {
    self.kind = kind
    self.name = name
    self.fields = fields
    self.type = type
    self.isBinary = isBinary
    self.index = index
    self.trigger = trigger
  }

  package var inverse: SchemaEdit {
    var inverse = self
    inverse.isUndo.toggle()
    return inverse
  }

  /// Whether `name` is a column's.
  package var isOfColumn: Bool { ![.dropCheck, .index, .guard].contains(kind) }

  /// Whether making it reads or rewrites every row.
  package var readsEveryRow: Bool { isUndo && [.dropCheck, .widen, .allowNull].contains(kind) }

  package func isSameObject(as other: SchemaEdit) -> Bool {
    kind == other.kind && name == other.name && conversion == other.conversion
  }
}

extension [SchemaEdit] {
  /// Undoing comes first and runs backwards, so that nothing is removed before what rests on it.
  package var inApplicationOrder: [SchemaEdit] {
    let kinds = SchemaEdit.Kind.allCases
    return kinds.reversed().flatMap { kind in reversed().filter { $0.isUndo && $0.kind == kind } }
      + kinds.flatMap { kind in filter { !$0.isUndo && $0.kind == kind } }
  }
}
