"""For crawler authors: a fetched document as the Kafka records that hanenc reads.

The Scrapy components are in `hanenc_core.crawl.scrapy`.
"""

from hanenc_core.crawl.sending import Record, records, send

__all__ = ["Record", "records", "send"]
