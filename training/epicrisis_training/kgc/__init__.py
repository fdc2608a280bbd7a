"""Link prediction: graph readers, LowFER, its training and its export."""
