-- From version 2 to 3. `name` is the stem of the file that `subloc export` writes.
CREATE TABLE embeddings (
    run_id VARCHAR, name VARCHAR, cache_key VARCHAR, PRIMARY KEY (run_id, name)
);

-- Earlier versions identified an embedding only by the title of its task. The last task wins.
INSERT INTO embeddings
SELECT run_id, name, arg_max(cache_key, tasks.rowid)
FROM tasks JOIN (
    VALUES
        ('Embed the network (node2vec)', 'network'),
        ('Embed the terms (word2vec), strict', 'functional-strict'),
        ('Embed the terms (word2vec), paper', 'functional-paper'),
        ('Read the imported features', 'imported'),
        ('Describe the proteome', 'sequence')
) AS titles (task, name) USING (task)
GROUP BY run_id, name;
