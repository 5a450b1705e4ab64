import StoreAPI

extension Recipe {
  /// For the constraint `k`.
  static let constraintComment = comment(
    on: "'CONSTRAINT ' || quote_ident(conname) || ' ON ' || conrelid::regclass::text",
    "obj_description(k.oid, 'pg_constraint')")

  /// The printed definition has the key's actions, deferrability and validity.
  static let foreignKey = """
    \(Constraint.family(of: "$1::text::oid"))
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS removal,
      format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(root.oid)) AS creation,
      (SELECT 'DO ' || quote_literal(format(\(SQLText.literal(renaming)), root.conrelid::regclass, root.conname,
         string_agg(format('(%L, %L, %L)', conrelid::regclass, confrelid::regclass, conname), ', ')))
       FROM family JOIN pg_constraint USING (oid) WHERE conparentid <> 0 HAVING count(*) > 0)
      || ARRAY(SELECT \(constraintComment) FROM family JOIN pg_constraint k USING (oid)) AS trimmings
    FROM pg_constraint root WHERE root.oid = $1::text::oid
    """

  /// Postgres chooses the names of the constraints that it derives for partitions, so they are found by the tables at
  /// their ends. Two may have to swap names, hence the two passes.
  private static let renaming = """
    DECLARE misnamed record; BEGIN FOR pass IN 1..2 LOOP FOR misnamed IN \
    \(Constraint.family(of: "oid FROM pg_constraint WHERE conrelid = %L::regclass AND conname = %L")) \
    SELECT conrelid::regclass AS owner, conname, CASE pass WHEN 1 THEN 'migrator_' || oid ELSE wanted END AS name \
    FROM family JOIN pg_constraint USING (oid) JOIN (VALUES %s) AS names (child, parent, wanted) \
    ON conrelid = child::regclass AND confrelid = parent::regclass AND conname <> wanted LOOP \
    EXECUTE format('ALTER TABLE %%s RENAME CONSTRAINT %%I TO %%I', misnamed.owner, misnamed.conname, misnamed.name); \
    END LOOP; END LOOP; END
    """
}
