"""Words and pictures: this layer rounds, phrases and draws, and computes no statistic."""
