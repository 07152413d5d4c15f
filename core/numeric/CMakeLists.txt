opvet_layer(numeric opvet_base)
