from maskshap.conformance.operations.pram import transitions as transitions
