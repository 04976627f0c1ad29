from spanlock_server.jobs.running import handles
from spanlock_server.releases import freezing

handles(freezing.FREEZE)(freezing.freeze)
