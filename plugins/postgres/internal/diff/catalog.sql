-- Every table, partition and materialized view, as JSON. Nothing here locks one.
WITH made_types AS (
    -- A stored value of an enum or a composite type reads differently once the type is altered.
    SELECT md5(concat(
        (SELECT string_agg(oid || quote_literal(enumlabel), ',' ORDER BY oid) FROM pg_enum),
        (SELECT string_agg(concat_ws(' ', attrelid, attnum, atttypid), ',' ORDER BY attrelid, attnum)
         FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE relkind = 'c'))) AS digest
)
SELECT json_build_object(
    'ID', c.oid::bigint,
    'Root', coalesce(pg_partition_root(c.oid)::oid, c.oid)::bigint,
    'Name', CASE nspname WHEN 'public' THEN quote_ident(relname) ELSE format('%I.%I', nspname, relname) END,
    'Bare', relname,
    'SQL', format('%I.%I', nspname, relname),
    'File', CASE WHEN relispopulated THEN relfilenode::bigint ELSE 0 END,
    'Pages', relpages,
    'Estimate', reltuples,
    'Columns', (
        SELECT json_agg(json_build_object(
            'Name', attname,
            'Type', format_type(atttypid, atttypmod),
            'Base', format_type(coalesce(nullif(typbasetype, 0), atttypid), NULL),
            'Reading', concat_ws(' ', attnum, atttypid, attmissingval::text,
                CASE WHEN atttypid >= 16384 THEN (SELECT digest FROM made_types) END,
                -- A virtual column is stored nowhere, so no two branches are known to agree on it.
                CASE attgenerated WHEN 'v' THEN current_database() END)) ORDER BY attnum)
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
    'Keys', (
        SELECT json_agg(k.names ORDER BY NOT indisprimary, indexrelid)
        FROM pg_index, LATERAL (
            SELECT array_agg(attname ORDER BY place) AS names, bool_and(attnotnull) AS required
            FROM unnest(indkey::int2[]) WITH ORDINALITY u (number, place)
            JOIN pg_attribute ON attrelid = indrelid AND attnum = number
            WHERE place <= indnkeyatts) k
        WHERE indrelid = c.oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL AND k.required))
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm') AND relpersistence <> 't' AND nspname NOT IN ('pg_catalog', 'information_schema')
ORDER BY c.oid
